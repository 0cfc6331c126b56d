/* A hold on several names at once. It has a hold of single.h for each of them, its members. */
#pragma once

#include "lock/single.h"

/* All or none. A name may be given twice. */
dlock_status group_acquire(dlock_client *client, const char *const *names, size_t count,
                           const dlock_options *options, dlock_hold **held);
bool group_is(const dlock_hold *hold);
/* For a hold on one name, this is the hold itself. NULL past the last member. */
dlock_hold *group_member_at(const dlock_hold *hold, size_t index);
dlock_status group_release(dlock_hold *hold);
