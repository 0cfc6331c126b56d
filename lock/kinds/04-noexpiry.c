/* noexpiry: SET NX checks and sets the key in one command.
 *
 * Mends:       the race in 03-getset.c. Only one request can find the key absent.
 * Breaks when: the holder dies. Nothing ever removes its key, so the account stays locked.
 * See it:      $ overspend scenario crash --variant noexpiry
 */
#include "lock/kind.h"

static dlock_status noexpiry_try(dlock_hold *hold)
{
    return key_set_if_absent(hold, "1");
}

static dlock_status noexpiry_acquire(dlock_hold *hold)
{
    return retry_until_deadline(hold, noexpiry_try);
}

const dlock_kind dlock_noexpiry = {
    .name = "noexpiry",
    .acquire = noexpiry_acquire,
    .release = key_delete,
};
