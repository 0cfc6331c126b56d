/* getset: two Redis commands. GET looks for the lock's key, and SET creates it if it is not there.
 *
 * Mends:       the flaw of 02-local.c. Every process now sees the same lock.
 * Breaks when: two requests both run GET before either runs SET. Also, if a holder dies, its key
 *              stays for ever.
 * See it:      $ overspend scenario race --variant getset
 */
#include "lock/kind.h"

static dlock_status getset_acquire(dlock_hold *hold)
{
    char value[DLOCK_OWNER_SIZE];
    dlock_status status = key_get(hold, value, sizeof value);
    if (status != DLOCK_OK)
        return status;
    if (value[0] != '\0')
        return DLOCK_BUSY;
    return key_set(hold, "1"); /* By now someone else may have set it. */
}

const dlock_kind dlock_getset = {
    .name = "getset", .acquire = getset_acquire, .release = key_delete};
