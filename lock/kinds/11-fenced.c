/* fenced: the watchdog lock, and with it a token that is higher for each new holder.
 *
 * Mends watchdog: nothing, by itself. A paused holder still loses the lock without knowing. But
 *                 now the data can tell an old holder from a new one, and refuse the old one.
 * Breaks when:    the data does not check the token at the read as well as at the write.
 * See it:         overspend scenario frozen --variant fenced
 */
#include "lock/kinds/watchdog.h"

static dlock_status fenced_try(dlock_hold *hold)
{
    return watchdog_try_keys(hold, ARGV(hold->name, BESIDE_LOCK("redisson_lock_token", hold)));
}

static dlock_status fenced_acquire(dlock_hold *hold)
{
    return retry_when_published(hold, fenced_try, RELEASE_CHANNEL(hold));
}

const dlock_kind dlock_fenced = {
    .name = "fenced",
    .lease_ms = 30000,
    .acquire = fenced_acquire,
    .release = watchdog_release,
    .renew = watchdog_renew,
    .set_depth = watchdog_set_depth,
    .takes_riders = true,
};
