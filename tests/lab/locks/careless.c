/* careless: it deletes the key even if it did not get it, as a `finally` that starts too early. */
#include "lock/kind.h"

static dlock_status careless_acquire(dlock_hold *hold)
{
    dlock_status status = key_set_if_absent(hold, hold->owner);
    if (status == DLOCK_BUSY)
        key_delete(hold);
    return status;
}

const dlock_kind dlock_careless = {
    .name = "careless",
    .lease_ms = 10000,
    .acquire = careless_acquire,
    .release = key_delete,
};
