/* watchdog: a background thread renews the lease for as long as the holder holds. It is Redisson's
 * lock, down to the keys: a hash of owner and depth, and a channel that announces the release.
 *
 * Mends lua:   slow work no longer outlives its lease.
 * Breaks when: the whole process pauses, because the watchdog pauses with it.
 * See it:      overspend scenario frozen --variant watchdog
 */
#include "lock/kinds/watchdog.h"

extern const redis_script script_hash_acquire, script_hash_renew, script_hash_set_depth,
    script_hash_release;

const char *redisson_name(char text[REDISSON_NAME_SIZE], const char *prefix, const char *lock)
{
    return strchr(lock, '{') ? text_join(text, REDISSON_NAME_SIZE, ARGV(prefix, ":", lock))
                             : text_join(text, REDISSON_NAME_SIZE, ARGV(prefix, ":{", lock, "}"));
}

dlock_status watchdog_try_keys(dlock_hold *hold, string_list keys)
{
    const char *lease_ms = DECIMAL(hold->lease_ms);
    const redisReply *reply =
        redis_eval(hold->redis, hold->op, &script_hash_acquire, keys,
                   hold->gives_way ? ARGV(hold->owner, lease_ms, redis_listener_count(hold->redis),
                                          RELEASE_CHANNEL(hold))
                                   : ARGV(hold->owner, lease_ms));
    if (reply == NULL)
        return DLOCK_UNAVAILABLE;
    if (strcmp(reply->element[0]->str, "taken") == 0) {
        hold->retry_in_ms = reply->element[1]->integer;
        hold->gives_way &=
            reply->elements > 2 && strstr(reply->element[2]->str, hold->client->id) != NULL;
        return DLOCK_BUSY;
    }
    hold->token = reply->elements > 1 ? reply->element[1]->integer : 0;
    return DLOCK_OK;
}

static dlock_status watchdog_try(dlock_hold *hold)
{
    return watchdog_try_keys(hold, ARGV(hold->name));
}

static dlock_status watchdog_acquire(dlock_hold *hold)
{
    return retry_when_published(hold, watchdog_try, RELEASE_CHANNEL(hold));
}

dlock_status watchdog_renew(const dlock_hold *hold, operation *renewer)
{
    return key_eval_as_owner(hold, renewer, &script_hash_renew,
                             ARGV(hold->owner, DECIMAL(hold->lease_ms)));
}

dlock_status watchdog_set_depth(dlock_hold *hold)
{
    return key_eval_as_owner(hold, hold->op, &script_hash_set_depth,
                             ARGV(hold->owner, DECIMAL(hold->depth)));
}

dlock_status watchdog_release(dlock_hold *hold)
{
    return key_eval_as_owner(
        hold, hold->op, &script_hash_release,
        ARGV(hold->owner, redis_publish_command(hold->redis), RELEASE_CHANNEL(hold)));
}

const dlock_kind dlock_watchdog = {
    .name = "watchdog",
    .lease_ms = 30000,
    .acquire = watchdog_acquire,
    .release = watchdog_release,
    .renew = watchdog_renew,
    .set_depth = watchdog_set_depth,
    .takes_riders = true,
};
