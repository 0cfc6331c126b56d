#include "lock/redis/inspection.h"

#include "lock/origin.h"
#include "lock/redis/backend.h"
#include "lock/redisson/redisson.h"

#include <stdlib.h>

extern const redis_script script_inspect_lock, script_break_lock;

void redis_read_inspection(const char *answer, dlock_info *info)
{
    char *rest;
    info->remaining_ms = strtoll(answer, &rest, 10);
    info->token = strtoll(rest, &rest, 10);
    text_copy(info->owner, sizeof info->owner, *rest == ' ' ? rest + 1 : "?");
    origin_read_from_owner(info);
}

dlock_status redis_inspect_lock(void *servers, operation *op, const char *name, bool with_token,
                                dlock_info *info)
{
    const redis_backend *backend = servers;
    const char *counter = REDISSON_NAME(TOKEN_COUNTER_PREFIX, name);
    redis_call call = {.script = &script_inspect_lock,
                       .keys = KEYS(name, with_token ? counter : NULL),
                       .arguments = ARGV(NULL)};
    redis_result result = redis_send(backend->client, op, &call);
    call.keys = KEYS(name);
    if (result.error == REDIS_CROSSSLOT) /* No lock with that name can have a token. */
        result = redis_send(backend->client, op, &call);
    if (result.reply == NULL)
        return DLOCK_UNAVAILABLE;
    if (result.reply->type == REDIS_REPLY_STRING)
        redis_read_inspection(result.reply->str, info);
    redis_result_free(&result);
    return DLOCK_OK;
}

dlock_status redis_break_lock(void *servers, operation *op, const char *name, const char *owner)
{
    const redis_backend *backend = servers;
    redis_call call = {.script = &script_break_lock,
                       .keys = KEYS(name),
                       .arguments = ARGV(owner, redis_publish_command(backend->client),
                                         REDISSON_NAME(RELEASE_CHANNEL_PREFIX, name))};
    redis_result result = redis_send(backend->client, op, &call);
    if (result.reply == NULL)
        return DLOCK_UNAVAILABLE;
    bool is_broken = result.reply->integer == 1;
    redis_result_free(&result);
    return is_broken ? DLOCK_OK : DLOCK_LOST;
}
