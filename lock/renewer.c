#include "lock/renewer.h"

#include "common/collections.h"
#include "lock/kind.h"

enum { RENEWALS_PER_LEASE = 3, RETRY_MS = 100 };

static int64_t renewal_interval_ms(const dlock_hold *hold)
{
    return hold->lease_ms / RENEWALS_PER_LEASE + 1;
}

static int64_t lease_end_ms(const dlock_hold *hold, int64_t asked_at_ms)
{
    return hold->lease_ms > 0 ? asked_at_ms + hold->lease_ms - hold->drift_ms : NEVER;
}

/* Each of these two returns when it is next due, or NEVER. */

static int64_t renew(dlock_hold *hold, operation *op)
{
    renewal *renewal = &hold->renewal;
    int64_t now_ms = clock_ms();
    int64_t left_ms = lease_left_ms(hold);
    if (left_ms == 0 || renewal->good_until_ms == renewal->ends_at_ms)
        return NEVER;
    op->observer = renewal->observer;
    op->timeout_ms = min(renewal_interval_ms(hold), left_ms);
    dlock_status status = hold->kind->renew(hold, op);
    if (status == DLOCK_OK && op->unconfirmed)
        status = DLOCK_UNAVAILABLE;
    hold->meter->renewals += status == DLOCK_OK;
    hold->meter->failed_renewals += status == DLOCK_UNAVAILABLE;
    if (status == DLOCK_OK && !lease_extend(hold, lease_end_ms(hold, now_ms)))
        return NEVER;
    if (status == DLOCK_OK)
        return now_ms + renewal_interval_ms(hold);
    if (status == DLOCK_UNAVAILABLE)
        return clock_ms() + min(RETRY_MS, renewal_interval_ms(hold));
    if (!renewal->releasing)
        lease_mark_gone(hold);
    return NEVER;
}

static int64_t release_orphan(dlock_hold *hold, operation *op)
{
    hold->op = op;
    op->timeout_ms = renewal_interval_ms(hold);
    bool expired = clock_ms() >= hold->renewal.good_until_ms;
    if (expired || hold->kind->release(hold) != DLOCK_UNAVAILABLE)
        return NEVER;
    return clock_ms() + RETRY_MS;
}

static renewal *most_urgent(const renewer *renewer)
{
    renewal *first = renewer->list;
    for (renewal *each = first; each != NULL; each = each->next) {
        if (each->due_ms < first->due_ms)
            first = each;
    }
    return first;
}

/* Called with the mutex held; lets go of it meanwhile. */
static void serve(renewer *renewer, renewal *renewal)
{
    renewer->busy_with = renewal;
    pthread_mutex_unlock(&renewer->mutex);
    operation op = {.phase = PHASE_RENEW};
    int64_t due_ms = (renewal->orphan ? release_orphan : renew)(renewal->hold, &op);
    caller_close(&op);
    pthread_mutex_lock(&renewer->mutex);

    renewal->due_ms = due_ms;
    if (renewal->orphan && due_ms == NEVER) {
        DL_DELETE(renewer->list, renewal);
        free(renewal->hold);
    }
    renewer->busy_with = NULL;
    pthread_cond_broadcast(&renewer->finished_one);
}

static void *run(void *argument)
{
    renewer *renewer = argument;
    pthread_mutex_lock(&renewer->mutex);
    while (!renewer->closing) {
        renewal *next = most_urgent(renewer);
        int64_t now_ms = clock_ms();
        if (next != NULL && next->due_ms <= now_ms) {
            serve(renewer, next);
            continue;
        }
        /* Keeping an alarm whose hold has gone saves a wake-up for each short hold after it. */
        int64_t wake_at_ms = renewer->wake_at_ms > now_ms ? renewer->wake_at_ms : NEVER;
        renewer->wake_at_ms = wake_at_ms = min(wake_at_ms, next != NULL ? next->due_ms : NEVER);
        pthread_mutex_unlock(&renewer->mutex);
        event_wait(&renewer->wakeup, wake_at_ms);
        pthread_mutex_lock(&renewer->mutex);
    }
    pthread_mutex_unlock(&renewer->mutex);
    return NULL;
}

void renewer_init(renewer *renewer)
{
    pthread_mutex_init(&renewer->mutex, NULL);
    pthread_cond_init(&renewer->finished_one, NULL);
    renewer->wake_at_ms = NEVER;
}

void renewer_close(renewer *renewer)
{
    pthread_mutex_lock(&renewer->mutex);
    renewer->closing = true;
    pthread_mutex_unlock(&renewer->mutex);
    event_signal(&renewer->wakeup);
    if (renewer->started)
        pthread_join(renewer->thread, NULL);

    bool answers = true; /* So that many orphans cost one timeout, not one each. */
    renewal *each, *following;
    DL_FOREACH_SAFE (renewer->list, each, following) {
        if (!each->orphan)
            continue;
        operation op = {.phase = PHASE_RELEASE};
        answers = answers && release_orphan(each->hold, &op) == NEVER;
        caller_close(&op);
        free(each->hold);
    }
    pthread_cond_destroy(&renewer->finished_one);
    pthread_mutex_destroy(&renewer->mutex);
}

static bool enlist(dlock_hold *hold, int64_t due_ms)
{
    renewer *renewer = &hold->client->renewer;
    pthread_mutex_lock(&renewer->mutex);
    if (!renewer->started)
        renewer->started = thread_start(&renewer->thread, run, renewer);
    bool started = renewer->started;
    if (started) {
        hold->renewal.hold = hold;
        hold->renewal.due_ms = due_ms;
        DL_APPEND(renewer->list, &hold->renewal);
    }
    if (due_ms < renewer->wake_at_ms) {
        renewer->wake_at_ms = due_ms;
        event_signal(&renewer->wakeup);
    }
    pthread_mutex_unlock(&renewer->mutex);
    return started;
}

bool renewer_watch(dlock_hold *hold, int64_t asked_at_ms)
{
    renewal *renewal = &hold->renewal;
    int64_t longest_ms = hold->options.longest_hold_ms;
    renewal->ends_at_ms = longest_ms > 0 ? asked_at_ms + longest_ms : NEVER;
    renewal->good_until_ms = min(renewal->ends_at_ms, lease_end_ms(hold, asked_at_ms));
    return !renewal->renews || enlist(hold, asked_at_ms + renewal_interval_ms(hold));
}

void renewer_forget(dlock_hold *hold)
{
    renewer *renewer = &hold->client->renewer;
    if (hold->renewal.hold == NULL)
        return;
    pthread_mutex_lock(&renewer->mutex);
    while (renewer->busy_with == &hold->renewal)
        pthread_cond_wait(&renewer->finished_one, &renewer->mutex);
    DL_DELETE(renewer->list, &hold->renewal);
    hold->renewal.hold = NULL;
    pthread_mutex_unlock(&renewer->mutex);
}

bool renewer_clean_up(dlock_hold *hold)
{
    hold->renewal.orphan = true;
    hold->renewal.good_until_ms = clock_ms() + hold->lease_ms;
    return enlist(hold, clock_ms());
}
