#include "tests/chaos/waiter.h"

#include <stdio.h>

static pthread_t thread;
static atomic_bool granted;

dlock_hold *take_watchdog(const char *name, operation *op)
{
    dlock_hold *hold = NULL;
    acquire_hold(test_client, kind_find("watchdog"), name,
                 &(dlock_options){.wait_ms = DLOCK_FOREVER}, op, &hold);
    return hold;
}

static bool allow_step(void *op, phase phase, const char *step)
{
    (void)op, (void)phase, (void)step;
    return true;
}

static void ignore_reply(void *op, phase phase, const char *step, const char *reply)
{
    (void)op, (void)phase, (void)step, (void)reply;
}

/* A waiter's regular look would hide a message that never came. */
static bool wait_only_for_a_message(void *op, phase phase, int64_t duration_ms)
{
    (void)phase;
    return duration_ms == LOOK_AGAIN_MS && event_wait(&((operation *)op)->wakeup, NEVER);
}

static void *wait_and_release(void *name)
{
    operation op = {0};
    op.observer = &(observer){allow_step, ignore_reply, wait_only_for_a_message, &op};
    dlock_hold *hold = take_watchdog(name, &op);
    if (hold == NULL)
        printf("# the waiter gave up: %s\n", op.error);
    granted = hold != NULL && hold_release(hold, &op) == DLOCK_OK;
    return NULL;
}

void waiter_start(const char *name)
{
    granted = false;
    assert_true(thread_start(&thread, wait_and_release, (void *)name));
}

void waiter_await(void)
{
    assert_eventually(granted);
    pthread_join(thread, NULL);
}
