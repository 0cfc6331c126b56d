/* Waiting for a lock whose release is announced on a channel.
 *
 * A release would wake every waiter, and only one could win. So the waiters of one process form a
 * queue, and only the first of them asks Redis. It leaves the queue as soon as it has the lock. */
#include "lock/redis/backend.h"
#include "lock/redisson/redisson.h"

enum {
    POLL_MS = 10,      /* While the subscription does not work. Only one waiter a process polls. */
    HEAD_START_MS = 2, /* For the waiters of other processes. */
    FAILOVER_MS = 500, /* How long a dying master may go on dropping requests. */
    FAILOVER_PAUSE_MS = 15,
};

static bool got_no_answer(const dlock_hold *hold, dlock_status status)
{
    return status == DLOCK_UNAVAILABLE && hold->op->failure == FAILURE_UNKNOWN;
}

/* When a master dies, its waiters wake up. For a moment it may accept their tries and then drop
 * them. That must not end their wait. */
static dlock_status try_across_a_failover(dlock_hold *hold, lock_attempt *attempt)
{
    dlock_status status = attempt(hold);
    if (!got_no_answer(hold, status))
        return status;
    int64_t retry_until_ms = clock_ms() + FAILOVER_MS;
    do {
        clock_sleep_ms(FAILOVER_PAUSE_MS);
        status = attempt(hold);
    } while (got_no_answer(hold, status) && clock_ms() < retry_until_ms);
    if (status == DLOCK_UNAVAILABLE)
        hold->op->failure = FAILURE_UNKNOWN; /* The first try may still have been granted. */
    return status;
}

static bool other_processes_wait(dlock_hold *hold, const char *channel)
{
    const redis_backend *backend = hold->servers;
    return redis_count_subscribers(backend->client, hold->op, channel) > 1; /* One is our own. */
}

/* It ends early when the other process has had its turn, and releases. */
static void give_way(dlock_hold *hold)
{
    static const char STEP[] = "let another process go first";
    operation_begin_step(hold->op, STEP);
    event_wait(&hold->op->wakeup, clock_ms() + HEAD_START_MS);
    operation_end_step(hold->op, STEP, "OK");
}

/* For the first waiter of the queue, after a try that failed.
 *
 * If a process always passed the lock straight on to its next thread, other processes would starve.
 * So a waiter that `follows_own_process` gives their waiters a head start. */
static dlock_status wait_for_release(dlock_hold *hold, lock_attempt *attempt,
                                     subscription *subscription, bool follows_own_process)
{
    const redis_backend *backend = hold->servers;
    const redisson_state *state = hold->state;
    const char *channel = RELEASE_CHANNEL(hold);
    bool gives_way = follows_own_process && other_processes_wait(hold, channel);

    dlock_status status = DLOCK_BUSY;
    while (status == DLOCK_BUSY && operation_time_left_ms(hold->op) > 0) {
        bool subscribed = redis_subscribe(backend->client, channel, subscription);
        /* An expiry publishes nothing, so the wait also ends with the holder's lease. Nor does a
         * holder that may not PUBLISH, so the wait is never long. */
        if (!wait_a_while(hold, min(state->retry_in_ms, subscribed ? LOOK_AGAIN_MS : POLL_MS)))
            break;
        if (gives_way && state->held_by_this_process)
            give_way(hold);
        status = try_across_a_failover(hold, attempt);
    }
    return status;
}

/* A new subscription wakes its waiter, since a message may have been missed. Before a try none can
 * be, and that wakeup must not be taken for a release. */
static void subscribe_before_try(dlock_hold *hold, subscription *subscription)
{
    const redis_backend *backend = hold->servers;
    redis_subscribe(backend->client, RELEASE_CHANNEL(hold), subscription);
    event_wait(subscription->wakeup, 0);
}

static bool wake(waiter *waiter, void *unused)
{
    (void)unused;
    event_signal(waiter->wakeup);
    return true;
}

static dlock_status wait_in_queue(dlock_hold *hold, lock_attempt *attempt, const waiter *me,
                                  bool has_tried)
{
    bool was_behind = false;
    while (wait_queue_is_behind(me)) {
        was_behind = true;
        if (!operation_await_wakeup(hold->op, "look at the line"))
            return DLOCK_BUSY;
    }
    subscription subscription = {.wakeup = &hold->op->wakeup};
    if (was_behind)
        subscribe_before_try(hold, &subscription);
    const redisson_state *state = hold->state;
    dlock_status status = has_tried && !was_behind ? DLOCK_BUSY : attempt(hold);
    if (status == DLOCK_BUSY)
        status = wait_for_release(hold, attempt, &subscription,
                                  was_behind && state->held_by_this_process);
    subscription_end(&subscription);
    return status;
}

dlock_status redisson_retry_when_released(dlock_hold *hold, lock_attempt *attempt)
{
    redis_backend *backend = hold->servers;
    bool may_wait = operation_time_left_ms(hold->op) > 0;
    bool tries_at_once = !may_wait || !wait_queue_exists(&backend->waiters, hold->name);
    dlock_status status = tries_at_once ? attempt(hold) : DLOCK_BUSY;
    waiter me = {.wakeup = &hold->op->wakeup};
    if (status != DLOCK_BUSY || !may_wait)
        return status;
    if (!wait_queue_join(&backend->waiters, hold->name, SIZE_MAX, &me)) {
        OPERATION_FAIL(hold->op, FAILURE_NOT_SENT, "out of memory");
        return DLOCK_UNAVAILABLE;
    }

    status = wait_in_queue(hold, attempt, &me, tries_at_once);
    /* Wake the whole queue, so that it does not fail one by one. */
    if (status == DLOCK_UNAVAILABLE)
        wait_queue_take(&me, wake, NULL);
    wait_queue_leave(&me);
    return status;
}
