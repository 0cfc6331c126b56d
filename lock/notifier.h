/* Calls on_lost when a hold is lost. It has a thread of its own, which talks to no server. So a
 * stalled server cannot make the call late, and a slow callback cannot delay a renewal. */
#pragma once

#include "lock/tracker.h"

/* False if the thread cannot be started. */
bool notifier_watch(dlock_hold *hold);
/* On return, the hold's callback is not running and never will. */
void notifier_forget(dlock_hold *hold);
/* For when the server says that the lock is not ours: ends the lease, and has on_lost called. */
void notifier_report_gone(const dlock_hold *hold);

/* Whether this thread is inside an on_lost. */
bool notifier_is_calling(void);
