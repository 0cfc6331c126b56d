/* Redisson's names, and the replies of the scripts that keep its layout. */
#include "lock/redis/backend.h"
#include "lock/redisson/redisson.h"

extern const redis_script script_hash_set_depth;

/* How often to look at a lock that has no lease, or is of a kind that announces no release. */
enum { POLL_MS = 50 };

/* On a Cluster, only the part in braces decides the slot. So this name is in the lock's slot. */
const char *redisson_name(char text[REDISSON_NAME_SIZE], const char *prefix, const char *lock)
{
    bool has_braces = strchr(lock, '{') != NULL;
    return text_join(text, REDISSON_NAME_SIZE,
                     has_braces ? ARGV(prefix, ":", lock) : ARGV(prefix, ":{", lock, "}"));
}

const char *redisson_publish_command(const dlock_hold *hold)
{
    const redis_backend *backend = hold->servers;
    return redis_publish_command(backend->client);
}

/* The reply is {'taken', milliseconds left, holder}, or {'taken'} for a key of another type. */
static void remember_holder(dlock_hold *hold, const redisReply *reply)
{
    redisson_state *state = hold->state;
    bool has_holder = reply->elements == 3;
    int64_t left_ms = has_holder ? reply->element[1]->integer : -1;
    state->retry_in_ms = left_ms >= 0 ? left_ms + 1 : POLL_MS;
    /* An owner's name starts with its client's UUID. */
    state->held_by_this_process =
        has_holder && strncmp(reply->element[2]->str, hold->owner, UUID_STR_LEN) == 0;
}

dlock_status redisson_try(dlock_hold *hold, const redis_script *script, string_list keys,
                          string_list arguments)
{
    redis_call call = {.script = script, .keys = keys, .arguments = arguments, .confirm = true};
    redis_result result = redis_backend_send(hold, hold->op, &call);
    const redisReply *reply = result.reply;
    if (reply == NULL)
        return DLOCK_UNAVAILABLE;
    bool granted = strcmp(reply->element[0]->str, "granted") == 0;
    if (!granted)
        remember_holder(hold, reply);
    else if (reply->elements > 1)
        hold->token = reply->element[1]->integer;
    redis_result_free(&result);
    return granted ? redis_backend_check_confirmed(hold->op, &result) : DLOCK_BUSY;
}

dlock_status redisson_count_reentries(dlock_hold *hold)
{
    return key_run_script(hold, &script_hash_set_depth, ARGV(hold->owner, DECIMAL(hold->depth)));
}
