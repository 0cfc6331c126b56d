/* per-process: its owner may enter again, but the owner is the process and not the request. */
#include "lock/kind.h"

#include <unistd.h>

static dlock_status per_process_acquire(dlock_hold *hold)
{
    const char *me = DECIMAL(getpid());
    dlock_status status = key_set_if_absent(hold, me);
    if (status != DLOCK_BUSY)
        return status;
    char owner[DLOCK_OWNER_SIZE];
    status = key_get(hold, owner, sizeof owner);
    if (status != DLOCK_OK)
        return status;
    return strcmp(owner, me) == 0 ? DLOCK_OK : DLOCK_BUSY;
}

const dlock_kind dlock_per_process = {
    .name = "per-process",
    .lease_ms = 10000,
    .acquire = per_process_acquire,
    .release = key_delete,
};
