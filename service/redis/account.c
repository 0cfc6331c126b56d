#include "service/redis/account.h"

#include <string.h>

const char *const OUTCOME_NAMES[] = {
    [OUTCOME_OK] = "ok",
    [OUTCOME_REPLAYED] = "replayed",
    [OUTCOME_KEY_REUSED] = "key_reused",
    [OUTCOME_NO_BUDGET] = "no_budget",
    [OUTCOME_INSUFFICIENT] = "insufficient",
    [OUTCOME_BUSY] = "busy",
    [OUTCOME_LOCK_LOST] = "lock_lost",
    [OUTCOME_BAD_BALANCE] = "bad_balance",
    [OUTCOME_UNAVAILABLE] = "unavailable",
    [OUTCOME_UNKNOWN] = "unknown",
};

outcome outcome_of_failure(const operation *op)
{
    if (redis_refused_with(op, "WRONGTYPE"))
        return OUTCOME_BAD_BALANCE;
    bool may_have_written = op->phase == PHASE_WRITE && op->failure == FAILURE_UNKNOWN;
    return may_have_written ? OUTCOME_UNKNOWN : OUTCOME_UNAVAILABLE;
}

outcome outcome_if_confirmed(operation *op, outcome written)
{
    if (!op->unconfirmed)
        return written;
    EXPLAIN(op->error, "Too few replicas confirmed it (--min-replicas)");
    return OUTCOME_UNKNOWN;
}

outcome account_eval(const service *service, operation *op, const redis_script *script,
                     string_list keys, string_list arguments)
{
    const redisReply *reply = redis_eval(service->redis, op, script, keys, arguments);
    if (reply == NULL)
        return outcome_of_failure(op);
    for (outcome each = 0; each < OUTCOME_COUNT && reply->elements > 0; each++) {
        if (strcmp(reply->element[0]->str, OUTCOME_NAMES[each]) != 0)
            continue;
        bool promises =
            each == OUTCOME_REPLAYED || (each == OUTCOME_OK && op->phase == PHASE_WRITE);
        return promises ? outcome_if_confirmed(op, each) : each;
    }
    OPERATION_FAIL(op, FAILURE_UNKNOWN, "Redis gave an unexpected answer to %s", script->name);
    return outcome_of_failure(op);
}
