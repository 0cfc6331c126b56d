/* late-lease: SETNX and then PEXPIRE. A holder that dies between the two leaves a key for ever. */
#include "lock/redis/backend.h"

static dlock_status late_lease_try(dlock_hold *hold)
{
    redis_result result = redis_backend_send(
        hold, hold->op, &(redis_call){.command = ARGV("SETNX", hold->name, hold->owner)});
    if (result.reply == NULL)
        return DLOCK_UNAVAILABLE;
    bool was_set = result.reply->integer == 1;
    redis_result_free(&result);
    if (!was_set)
        return DLOCK_BUSY;
    const redis_backend *backend = hold->servers;
    bool sent =
        redis_run(backend->client, hold->op, ARGV("PEXPIRE", hold->name, DECIMAL(hold->lease_ms)));
    return sent ? DLOCK_OK : DLOCK_UNAVAILABLE;
}

static dlock_status late_lease_acquire(dlock_hold *hold)
{
    return try_three_times(hold, late_lease_try);
}

const dlock_kind dlock_late_lease = {
    .name = "late-lease",
    .lease_ms = 10000,
    .acquire = late_lease_acquire,
    .release = key_delete,
};
