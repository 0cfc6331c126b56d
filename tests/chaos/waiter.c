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

static void *wait_and_release(void *name)
{
    operation op = {0};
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
