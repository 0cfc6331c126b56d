/* watchdog: while the lock is held, a background thread keeps renewing its lease. This is
 * Redisson's lock. The key is a hash that names the owner, and a message tells waiters of each
 * release.
 *
 * Mends lua:   slow work no longer outlives its lease.
 * Breaks when: the whole process pauses, because the watchdog pauses with it.
 * See it:      overspend scenario frozen --variant watchdog
 */
#include "lock/kinds/watchdog.h"

extern const redis_script script_hash_acquire, script_hash_renew, script_hash_release;

static dlock_status watchdog_try(dlock_hold *hold)
{
    return redisson_try(hold, &script_hash_acquire, KEYS(hold->name),
                        ARGV(hold->owner, DECIMAL(hold->lease_ms)));
}

static dlock_status watchdog_acquire(dlock_hold *hold)
{
    return redisson_retry_when_released(hold, watchdog_try);
}

/* The background thread (lock/renewer.c) calls this after every third of the lease. */
dlock_status watchdog_renew(const dlock_hold *hold, operation *renewal)
{
    return key_run_renewal(hold, renewal, &script_hash_renew,
                           ARGV(hold->owner, DECIMAL(hold->lease_ms)));
}

dlock_status watchdog_release(dlock_hold *hold)
{
    return key_run_script(hold, &script_hash_release,
                          ARGV(hold->owner, redisson_publish_command(hold), RELEASE_CHANNEL(hold)));
}

const dlock_kind dlock_watchdog = {
    .name = "watchdog",
    .lease_ms = 30000,
    .acquire = watchdog_acquire,
    .release = watchdog_release,
    .renew = watchdog_renew,
    .set_depth = redisson_set_depth,
    .state_size = sizeof(redisson_state),
};
