/* readback: as getset, but it writes its own name and then looks whether the name stayed.
 *
 * Mends getset: of two claims that write at the same moment, only the later one goes on.
 * Breaks when:  a claim that saw no key writes its name after the other has read its own back.
 * See it:       overspend explore --variant readback --expiries 0
 */
#include "lock/kind.h"

/* DLOCK_BUSY unless the key holds `expected`. No key reads as "". */
static dlock_status expect_owner(dlock_hold *hold, const char *expected)
{
    char owner[DLOCK_OWNER_SIZE];
    dlock_status status = key_get(hold, owner, sizeof owner);
    if (status != DLOCK_OK)
        return status;
    return strcmp(owner, expected) == 0 ? DLOCK_OK : DLOCK_BUSY;
}

static dlock_status readback_acquire(dlock_hold *hold)
{
    dlock_status status = expect_owner(hold, "");
    if (status == DLOCK_OK)
        status = key_set(hold, hold->owner);
    if (status == DLOCK_OK)
        status = expect_owner(hold, hold->owner);
    return status;
}

const dlock_kind dlock_readback = {
    .name = "readback",
    .acquire = readback_acquire,
    .release = key_delete,
};
