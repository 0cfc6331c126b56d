/* Redisson's names, and the replies of the scripts that keep its layout. */
#include "lock/redis/backend.h"
#include "lock/redisson/redisson.h"

extern const redis_script script_hash_set_depth, script_delete_if_mine;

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

/* The reply is {'taken', milliseconds left, holder}. A key of another type has no holder. */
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

/* The reply is {'granted', token, 'new'}. The last two are there only if they apply. */
static void remember_token(dlock_hold *hold, const redisReply *reply)
{
    redisson_state *state = hold->state;
    hold->token = reply->elements > 1 ? reply->element[1]->integer : 0;
    state->created_counter = reply->elements > 2;
}

static dlock_status refuse_name(dlock_hold *hold)
{
    EXPLAIN(hold->op->error,
            "name: on a Cluster, its braces put the token counter in another slot than the lock. "
            "Use no braces, or a hash tag such as {orders}:17, in place of %s",
            hold->name);
    return DLOCK_INVALID;
}

dlock_status redisson_send_try(dlock_hold *hold, redis_call call, redis_result *result)
{
    call.confirm = call.cancellable = true;
    *result = redis_backend_acquire(hold, &call, HARMLESS_TWICE);
    if (result->reply == NULL)
        return DLOCK_UNAVAILABLE;
    if (strcmp(result->reply->element[0]->str, "granted") == 0)
        return redis_backend_check_confirmed(hold->op, result);
    remember_holder(hold, result->reply);
    return DLOCK_BUSY;
}

dlock_status redisson_try(dlock_hold *hold, const redis_script *script, string_list keys,
                          string_list arguments)
{
    redis_call call = {.script = script, .keys = keys, .arguments = arguments};
    redis_result result;
    dlock_status status = redisson_send_try(hold, call, &result);
    if (result.reply != NULL && status != DLOCK_BUSY)
        remember_token(hold, result.reply);
    redis_result_free(&result);
    return result.error == REDIS_CROSSSLOT ? refuse_name(hold) : status;
}

dlock_status redisson_count_reentries(dlock_hold *hold)
{
    return key_run_script(hold, &script_hash_set_depth, ARGV(hold->owner, DECIMAL(hold->depth)));
}

/* A counter that was there before, or that has moved on since, is one that others count on. */
void redisson_delete_own_counter(dlock_hold *hold)
{
    const redisson_state *state = hold->state;
    if (!state->created_counter)
        return;
    redis_call call = {.script = &script_delete_if_mine,
                       .keys = KEYS(TOKEN_COUNTER(hold)),
                       .arguments = ARGV(DECIMAL(hold->token))};
    redis_result result = redis_backend_send(hold, hold->op, &call);
    redis_result_free(&result);
}
