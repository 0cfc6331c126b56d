/* The article's debit: GET the balance, and later SET the difference without looking again.
 * It is right only if nobody else wrote in between, and it leaves that wholly to the lock. */
#include "service/redis/account.h"
#include "service/variants.h"

#include <string.h>

static outcome plain_read(claim *claim)
{
    const redisReply *reply =
        redis_command(claim->service->redis, &claim->op, ARGV("GET", claim->kmcode));
    if (reply == NULL)
        return outcome_of_failure(&claim->op);
    if (reply->type == REDIS_REPLY_NIL)
        return OUTCOME_NO_BUDGET;
    if (strlen(reply->str) != (size_t)reply->len ||
        !text_to_whole(reply->str, MAX_BALANCE, &claim->balance))
        return OUTCOME_BAD_BALANCE;
    return OUTCOME_OK;
}

static outcome plain_write(claim *claim)
{
    claim->balance -= claim->jine;
    const char *balance = DECIMAL(claim->balance);
    const char *jine = DECIMAL(claim->jine);

    string_list set_balance = ARGV("SET", claim->kmcode, balance);
    /* The books, which the article does not keep. They are how overspending shows. */
    string_list count_paid = ARGV("HINCRBY", BUDGET_KEY(claim->kmcode), "paid", jine);
    string_list add_to_ledger =
        ARGV("XADD", LEDGER_KEY(claim->kmcode), "*", "id", claim->id, "jine", jine, "balance",
             balance, "variant", claim->variant->name, "node", claim->service->node);

    if (!redis_transaction(claim->service->redis, &claim->op,
                           (string_list[]){set_balance, count_paid, add_to_ledger, NULL}))
        return outcome_of_failure(&claim->op);
    return outcome_if_confirmed(&claim->op, OUTCOME_OK);
}

const debit debit_plain = {
    .name = "plain", .read_is_harmless = true, .read = plain_read, .write = plain_write};
