/* fenced: the watchdog lock, and with it a token that is higher for each new holder.
 *
 * Mends watchdog: nothing, by itself. A paused holder still loses the lock without knowing. But
 *                 now the data can tell an old holder from a new one, and refuse the old one.
 * Breaks when:    the data does not check the token at the read as well as at the write.
 * See it:         overspend scenario frozen --variant fenced
 */
#include "lock/kinds/watchdog.h"

extern const redis_script script_hash_acquire;

/* Given a counter, the script adds 1 to it as it grants the lock. That number is hold->token. */
static dlock_status fenced_try(dlock_hold *hold)
{
    return redisson_try(hold, &script_hash_acquire, KEYS(hold->name, TOKEN_COUNTER(hold)),
                        ARGV(hold->owner, DECIMAL(hold->lease_ms)));
}

static dlock_status fenced_acquire(dlock_hold *hold)
{
    return redisson_retry_when_released(hold, fenced_try);
}

const dlock_kind dlock_fenced = {
    .name = "fenced",
    .lease_ms = 30000,
    .acquire = fenced_acquire,
    .release = watchdog_release,
    .renew = watchdog_renew,
    .set_depth = redisson_set_depth,
    .state_size = sizeof(redisson_state),
};
