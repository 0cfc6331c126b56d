#include "lock/kind.h"

#include <sys/random.h>

enum {
    ARTICLE_TRIES = 3,
    ARTICLE_PAUSE_MS = 15,
    MAX_PAUSE_MS = 100,
    DEAF_PAUSE_MS = 10, /* Short, since only the first in a process's line polls. */
    MAX_DEATH_MS = 500,
};

bool wait_a_while(dlock_hold *hold, int64_t most_ms)
{
    int64_t patience_ms = hold->give_up_at_ms - operation_now_ms(hold->op);
    return patience_ms > 0 && operation_wait(hold->op, min(most_ms, patience_ms));
}

dlock_status try_three_times(dlock_hold *hold, lock_attempt *attempt)
{
    dlock_status status = attempt(hold);
    for (int tries = 1; status == DLOCK_BUSY && tries < ARTICLE_TRIES; tries++) {
        if (!wait_a_while(hold, random_below(ARTICLE_PAUSE_MS)))
            break;
        status = attempt(hold);
    }
    return status;
}

/* The pauses grow, so that a crowd of waiters does not keep Redis from serving the holder. */
dlock_status retry_until_deadline(dlock_hold *hold, lock_attempt *attempt)
{
    dlock_status status = attempt(hold);
    for (int64_t pause_ms = ARTICLE_PAUSE_MS; status == DLOCK_BUSY; pause_ms += 2) {
        if (!wait_a_while(hold, random_below(min(pause_ms, MAX_PAUSE_MS))))
            break;
        status = attempt(hold);
    }
    return status;
}

static bool died_unanswered(const dlock_hold *hold, dlock_status status)
{
    return status == DLOCK_UNAVAILABLE && hold->op->failure == FAILURE_UNKNOWN;
}

/* A dying master wakes its waiters, and may go on accepting their tries for a moment, only to drop
 * them. They should wait on. */
static dlock_status try_across_a_failover(dlock_hold *hold, lock_attempt *attempt)
{
    dlock_status status = attempt(hold);
    if (!died_unanswered(hold, status))
        return status;
    int64_t dead_by_ms = clock_ms() + MAX_DEATH_MS;
    do {
        clock_sleep_ms(ARTICLE_PAUSE_MS);
        status = attempt(hold);
    } while (died_unanswered(hold, status) && clock_ms() < dead_by_ms);
    if (status == DLOCK_UNAVAILABLE)
        hold->op->failure = FAILURE_UNKNOWN; /* The first may still have been granted. */
    return status;
}

static bool has_patience(const dlock_hold *hold)
{
    return operation_now_ms(hold->op) < hold->give_up_at_ms;
}

static dlock_status contend(dlock_hold *hold, lock_attempt *attempt, const char *channel,
                            bool has_tried)
{
    listener listener = {.wakeup = &hold->op->wakeup};
    dlock_status status = has_tried ? DLOCK_BUSY : attempt(hold);
    while (status == DLOCK_BUSY && has_patience(hold)) {
        bool will_hear = redis_listen(hold->redis, channel, &listener);
        if (!wait_a_while(hold, min(hold->retry_in_ms, will_hear ? NEVER : DEAF_PAUSE_MS)))
            break;
        status = try_across_a_failover(hold, attempt);
    }
    listener_leave(&listener);
    return status;
}

static bool send_to_ask(waiter *waiter, void *unused)
{
    (void)unused;
    event_signal(waiter->wakeup);
    return true;
}

/* A release would wake every waiter, and all but one in vain. So a process's waiters stand in a
 * line, and only the first asks Redis. It leaves once granted, so the line never waits on a holder.
 */
dlock_status retry_when_published(dlock_hold *hold, lock_attempt *attempt, const char *channel)
{
    wait_queues *lines = &hold->client->waiters;
    bool tries_first = !has_patience(hold) || !wait_queue_exists(lines, hold->name);
    dlock_status status = tries_first ? attempt(hold) : DLOCK_BUSY;
    hold->waiter.wakeup = &hold->op->wakeup;
    if (status != DLOCK_BUSY || !has_patience(hold) ||
        !wait_queue_join(lines, hold->name, SIZE_MAX, &hold->waiter))
        return status;

    while (wait_queue_is_behind(&hold->waiter)) {
        tries_first = false;
        hold->gives_way = true;
        if (!operation_await_wakeup(hold->op, "look at the line", hold->give_up_at_ms)) {
            wait_queue_leave(&hold->waiter);
            return DLOCK_BUSY;
        }
    }
    status = contend(hold, attempt, channel, tries_first);
    if (status == DLOCK_UNAVAILABLE) /* Then the lock is not what the others are waiting for. */
        wait_queue_take(&hold->waiter, send_to_ask, NULL);
    wait_queue_leave(&hold->waiter);
    return status;
}
