/* leaky: it never releases, so only its lease lets the next request in. */
#include "lock/kind.h"

static dlock_status leaky_acquire(dlock_hold *hold)
{
    return key_set_if_absent(hold, hold->owner);
}

static dlock_status leaky_release(dlock_hold *hold)
{
    (void)hold;
    return DLOCK_OK;
}

const dlock_kind dlock_leaky = {
    .name = "leaky",
    .lease_ms = 10000,
    .acquire = leaky_acquire,
    .release = leaky_release,
};
