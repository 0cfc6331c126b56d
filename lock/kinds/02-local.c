/* local: a mutex for each account, inside this process. Java's `synchronized`.
 *
 * Mends none:  the threads of one process take turns.
 * Breaks when: there is a second process, which has mutexes of its own.
 * See it:      overspend scenario race --variant local
 */
#include "lock/kind.h"

/* The mutex is a line, and whoever is at its front holds it. */
static dlock_status local_try(dlock_hold *hold)
{
    if (!operation_begin_step(hold->op, "mutex lock"))
        return DLOCK_UNAVAILABLE;
    bool mine =
        (hold->waiter.queue != NULL ||
         wait_queue_join(&hold->client->local_locks, hold->name, SIZE_MAX, &hold->waiter)) &&
        wait_queue_is_first(&hold->waiter);
    operation_end_step(hold->op, "mutex lock", mine ? "OK" : "taken");
    return mine ? DLOCK_OK : DLOCK_BUSY;
}

static dlock_status local_acquire(dlock_hold *hold)
{
    hold->waiter.wakeup = &hold->op->wakeup;
    dlock_status status = local_try(hold);
    while (status == DLOCK_BUSY && wait_a_while(hold, NEVER))
        status = local_try(hold);
    if (status != DLOCK_OK)
        wait_queue_leave(&hold->waiter);
    return status;
}

static dlock_status local_release(dlock_hold *hold)
{
    operation_begin_step(hold->op, "mutex unlock");
    wait_queue_leave(&hold->waiter);
    operation_end_step(hold->op, "mutex unlock", "OK");
    return DLOCK_OK;
}

const dlock_kind dlock_local = {
    .name = "local", .acquire = local_acquire, .release = local_release};
