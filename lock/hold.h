/* The life of a hold, the same for every kind: acquire, renew, re-enter, release. */
#pragma once

#include "lock/kind.h"

/* On DLOCK_OK, *held is the caller's until hold_release. Otherwise caller->error says why not. */
dlock_status hold_acquire(dlock_client *client, const dlock_kind *kind, const char *name,
                          const dlock_options *options, operation *op, dlock_hold **held);
dlock_status hold_reenter(dlock_hold *hold, operation *op);
/* Undoes one acquire or re-entry, whatever it returns. The last one frees the hold. */
dlock_status hold_release(dlock_hold *hold, operation *op);
