#include "lock/kind.h"

#include <stdio.h>

static dlock_status run(dlock_hold *hold, string_list command)
{
    return redis_command(hold->redis, hold->op, command) != NULL ? DLOCK_OK : DLOCK_UNAVAILABLE;
}

dlock_status key_get(dlock_hold *hold, char *value, size_t size)
{
    const redisReply *reply = redis_command(hold->redis, hold->op, ARGV("GET", hold->name));
    if (reply == NULL && !redis_refused_with(hold->op, "WRONGTYPE"))
        return DLOCK_UNAVAILABLE;
    if (reply != NULL && reply->type == REDIS_REPLY_NIL)
        value[0] = '\0';
    else
        snprintf(value, size, "%s", reply != NULL && reply->str[0] != '\0' ? reply->str : "?");
    return DLOCK_OK;
}

dlock_status key_set(dlock_hold *hold, const char *value)
{
    return run(hold, ARGV("SET", hold->name, value));
}

dlock_status key_set_if_absent(dlock_hold *hold, const char *value)
{
    string_list with_lease = ARGV("SET", hold->name, value, "NX", "PX", DECIMAL(hold->lease_ms));
    string_list for_ever = ARGV("SET", hold->name, value, "NX");
    if (run(hold, hold->lease_ms > 0 ? with_lease : for_ever) != DLOCK_OK)
        return DLOCK_UNAVAILABLE;
    return hold->op->reply->type == REDIS_REPLY_NIL ? DLOCK_BUSY : DLOCK_OK;
}

dlock_status key_delete(dlock_hold *hold)
{
    return run(hold, ARGV("DEL", hold->name));
}

dlock_status key_eval_as_owner(const dlock_hold *hold, operation *op, const redis_script *script,
                               string_list arguments)
{
    const redisReply *reply = redis_eval(hold->redis, op, script, ARGV(hold->name), arguments);
    if (reply == NULL)
        return DLOCK_UNAVAILABLE;
    return reply->integer == 1 ? DLOCK_OK : DLOCK_LOST;
}
