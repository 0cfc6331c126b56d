/* setnx: SET NX with a lease. When the lease ends, Redis removes the key.
 *
 * Mends:       the flaw of 04-noexpiry.c. A dead holder's lock now frees itself.
 * Breaks when: the lease ends before the holder has written the balance, so a second request gets
 *              in. The first then deletes the second's key, and a third gets in too.
 * See it:      $ overspend scenario late-release --variant setnx
 */
#include "lock/kind.h"

static dlock_status setnx_try(dlock_hold *hold)
{
    return key_set_if_absent(hold, "1");
}

static dlock_status setnx_acquire(dlock_hold *hold)
{
    return try_three_times(hold, setnx_try);
}

const dlock_kind dlock_setnx = {
    .name = "setnx",
    .lease_ms = 10000,
    .acquire = setnx_acquire,
    .release = key_delete, /* It does not check who owns the key. */
};
