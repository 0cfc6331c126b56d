#include "service/budget.h"

#include "service/redis/account.h"

extern const redis_script script_budget_put, script_budget_get;

static outcome run(const service *service, operation *op, const redis_script *script,
                   const char *kmcode, string_list arguments, budget *budget)
{
    outcome outcome = account_eval(service, op, script, ACCOUNT_KEYS(kmcode), arguments);
    if (outcome != OUTCOME_OK)
        return outcome;
    const redisReply *reply = op->reply;
    budget->balance = reply->element[1]->integer;
    budget->paid = reply->element[2]->integer;
    budget->set_by_hand = reply->elements < 4;
    budget->granted = budget->set_by_hand ? 0 : reply->element[3]->integer;
    budget->overspent = budget->paid > budget->granted ? budget->paid - budget->granted : 0;
    budget->lost = budget->paid - (budget->granted - budget->balance);
    return OUTCOME_OK;
}

outcome budget_put(const service *service, operation *op, const char *kmcode, int64_t granted,
                   budget *budget)
{
    op->phase = PHASE_WRITE;
    return run(service, op, &script_budget_put, kmcode, ARGV(DECIMAL(granted)), budget);
}

outcome budget_get(const service *service, operation *op, const char *kmcode, budget *budget)
{
    op->phase = PHASE_READ;
    return run(service, op, &script_budget_get, kmcode, ARGV(NULL), budget);
}
