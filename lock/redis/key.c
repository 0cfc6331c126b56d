/* The commands on a lock's key that lock/kind.h offers. */
#include "lock/redis/backend.h"

extern const redis_script script_extend_if_mine;

dlock_status key_get(dlock_hold *hold, char *value, size_t size)
{
    redis_result result =
        redis_backend_send(hold, hold->op, &(redis_call){.command = ARGV("GET", hold->name)});
    if (result.reply == NULL && result.error != REDIS_WRONGTYPE)
        return DLOCK_UNAVAILABLE;
    if (result.reply != NULL && result.reply->type == REDIS_REPLY_NIL)
        text_copy(value, size, "");
    else if (result.reply != NULL && result.reply->str[0] != '\0')
        text_copy(value, size, result.reply->str);
    else
        text_copy(value, size, "?"); /* The key exists, so its value must not read as empty. */
    redis_result_free(&result);
    return DLOCK_OK;
}

static dlock_status set(dlock_hold *hold, string_list command)
{
    redis_result result = redis_backend_acquire(
        hold, &(redis_call){.command = command, .confirm = true, .cancellable = true}, NEVER_TWICE);
    if (result.reply == NULL)
        return DLOCK_UNAVAILABLE;
    bool was_set = result.reply->type != REDIS_REPLY_NIL;
    redis_result_free(&result);
    return was_set ? redis_backend_check_confirmed(hold->op, &result) : DLOCK_BUSY;
}

dlock_status key_set(dlock_hold *hold, const char *value)
{
    return set(hold, ARGV("SET", hold->name, value));
}

dlock_status key_set_if_absent(dlock_hold *hold, const char *value)
{
    if (hold->lease_ms == 0)
        return set(hold, ARGV("SET", hold->name, value, "NX"));
    return set(hold, ARGV("SET", hold->name, value, "NX", "PX", DECIMAL(hold->lease_ms)));
}

dlock_status key_delete(dlock_hold *hold)
{
    const redis_backend *backend = hold->servers;
    bool sent = redis_run(backend->client, hold->op, ARGV("DEL", hold->name));
    return sent ? DLOCK_OK : DLOCK_UNAVAILABLE;
}

static dlock_status run_as_owner(const dlock_hold *hold, operation *op, const redis_script *script,
                                 string_list arguments, bool confirm)
{
    redis_call call = {
        .script = script, .keys = KEYS(hold->name), .arguments = arguments, .confirm = confirm};
    redis_result result = redis_backend_send(hold, op, &call);
    if (result.error == REDIS_WRONGTYPE) {
        op->failure = FAILURE_NONE;
        return DLOCK_LOST;
    }
    if (result.reply == NULL)
        return DLOCK_UNAVAILABLE;
    bool is_ours = result.reply->integer == 1;
    redis_result_free(&result);
    if (!is_ours)
        return DLOCK_LOST;
    return confirm ? redis_backend_check_confirmed(op, &result) : DLOCK_OK;
}

dlock_status key_run_renewal(const dlock_hold *hold, operation *renewal, const redis_script *script,
                             string_list arguments)
{
    return run_as_owner(hold, renewal, script, arguments, true);
}

dlock_status key_run_script(dlock_hold *hold, const redis_script *script, string_list arguments)
{
    return run_as_owner(hold, hold->op, script, arguments, false);
}

dlock_status key_extend_if_mine(dlock_hold *hold)
{
    return key_run_renewal(hold, hold->op, &script_extend_if_mine,
                           ARGV(hold->owner, DECIMAL(hold->lease_ms)));
}
