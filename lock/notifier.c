/* Calls the program's on_lost callback when a hold is lost. */
#include "lock/notifier.h"

/* The public API refuses most calls from inside a callback. */
static _Thread_local bool is_calling;

/* A timer. While the lease is good, it returns the lease's end as its next time to run. */
static int64_t check_for_loss(void *context)
{
    dlock_hold *hold = context;
    hold_tracker *tracker = hold->tracker;
    if (lease_left_ms(&tracker->lease) > 0)
        return tracker->lease.good_until_ms;
    is_calling = true;
    tracker->options.on_lost(hold, tracker->options.context);
    is_calling = false;
    return NEVER;
}

bool notifier_watch(dlock_hold *hold)
{
    hold_tracker *tracker = hold->tracker;
    tracker->loss_check.run = check_for_loss;
    tracker->loss_check.context = hold;
    return scheduler_add(tracker->notifier, &tracker->loss_check, clock_ms());
}

void notifier_forget(dlock_hold *hold)
{
    scheduler_cancel(hold->tracker->notifier, &hold->tracker->loss_check);
}

/* For when the server says that the lock is no longer ours, before the lease has run out. */
void notifier_report_gone(const dlock_hold *hold)
{
    lease_mark_gone(&hold->tracker->lease);
    scheduler_run_now(hold->tracker->notifier, &hold->tracker->loss_check);
}

bool notifier_is_calling(void)
{
    return is_calling;
}
