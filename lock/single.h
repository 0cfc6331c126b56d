/* A hold on one name, as the public API gives it. This adds owners, callbacks and messages to the
 * holds of hold.c. The arguments have been checked by dlock.c. */
#pragma once

#include "lock/hold.h"

struct dlock_owner {
    dlock_client *client;
    dlock_hold *holds;
};

/* NULL if there is no owner, or it does not hold that name. */
dlock_hold *single_find(const dlock_owner *owner, const char *name);

dlock_status single_acquire(dlock_client *client, const char *name, const dlock_options *options,
                            dlock_hold **held);
dlock_status single_check(dlock_hold *hold);
dlock_status single_extend(dlock_hold *hold, int64_t lease_ms);
dlock_status single_release(dlock_hold *hold);

/* Starts to watch for the loss. False, with a message, if it cannot. */
bool single_watch(dlock_hold *hold, dlock_lost_callback *on_lost, void *context);
/* On return, the callback is not running and never will. */
void single_stop_watching(dlock_hold *hold);
