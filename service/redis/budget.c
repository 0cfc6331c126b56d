/* Sets and reads an account's budget. */
#include "service/redis/account.h"

extern const redis_script script_budget_put, script_budget_get;

/* The reply is {'ok', balance, paid, granted}. `granted` is missing for a balance set by hand. */
static void read_totals(const redisReply *reply, budget *budget)
{
    bool is_granted = reply->elements == 4;
    int64_t granted = is_granted ? reply->element[3]->integer : 0;
    *budget = budget_of(reply->element[1]->integer, reply->element[2]->integer,
                        is_granted ? &granted : NULL);
}

outcome redis_put_budget(const service *service, operation *op, const grant_request *grant,
                         budget *budget)
{
    const char *kmcode = grant->kmcode;
    const char *record_key = JOINED(RECORD_KEY_SIZE, "grant:{", kmcode, "}:", grant->key);
    redis_call call = {.script = &script_budget_put,
                       .keys = KEYS(kmcode, TOTALS_KEY(kmcode), LEDGER_KEY(kmcode),
                                    GRANTS_KEY(kmcode), grant->key[0] != '\0' ? record_key : NULL),
                       .arguments = ARGV(DECIMAL(grant->jine), grant->id, service->node)};
    redis_result result;
    outcome outcome = account_write(service, op, call, &result);
    if (outcome == OUTCOME_OK || outcome == OUTCOME_REPLAYED || outcome == OUTCOME_KEY_REUSED)
        read_totals(result.reply, budget);
    redis_result_free(&result);
    return outcome;
}

outcome redis_get_budget(const service *service, operation *op, const char *kmcode, budget *budget)
{
    redis_call call = {
        .script = &script_budget_get, .keys = ACCOUNT_KEYS(kmcode), .arguments = ARGV(NULL)};
    redis_result result;
    outcome outcome = account_read(service, op, &call, &result);
    if (outcome == OUTCOME_OK)
        read_totals(result.reply, budget);
    redis_result_free(&result);
    return outcome;
}
