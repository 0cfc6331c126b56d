/* uuid: the key holds a random value. A holder deletes the key only if it sees its own value there.
 *
 * Mends:       the blind DEL in 05-setnx.c. A holder whose lease has ended now usually leaves the
 *              next holder's key alone.
 * Breaks when: the lease ends between the GET and the DEL below, or at any time before the holder
 *              has written the balance.
 * See it:      $ overspend scenario late-delete --variant uuid
 */
#include "lock/kind.h"

static dlock_status uuid_try(dlock_hold *hold)
{
    return key_set_if_absent(hold, hold->owner);
}

static dlock_status uuid_acquire(dlock_hold *hold)
{
    random_uuid(hold->owner);
    return try_three_times(hold, uuid_try);
}

static dlock_status uuid_release(dlock_hold *hold)
{
    char owner[DLOCK_OWNER_SIZE];
    dlock_status status = key_get(hold, owner, sizeof owner);
    if (status != DLOCK_OK)
        return status;
    if (strcmp(owner, hold->owner) != 0)
        return DLOCK_LOST;
    return key_delete(hold); /* By now the key may be someone else's. */
}

const dlock_kind dlock_uuid = {
    .name = "uuid",
    .lease_ms = 10000,
    .acquire = uuid_acquire,
    .release = uuid_release,
};
