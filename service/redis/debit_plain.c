/* The plain debit: GET the balance, and later SET the new one without looking again. In between,
 * service/reimburse.c checks that the balance is enough. A claim is a request to be paid. `kmcode`
 * is its account, and `jine` its amount.
 *
 * Breaks when: another claim writes between the GET and the SET. Only the lock prevents that, so
 *              every lock that can be lost overspends with this debit.
 * See it:      $ overspend scenario race --variant none
 */
#include "service/redis/account.h"

extern const redis_script script_plain_write;

static outcome parse_balance(const redisReply *stored, int64_t *balance)
{
    if (stored->type == REDIS_REPLY_NIL)
        return OUTCOME_NO_BUDGET;
    bool has_nul = strlen(stored->str) != (size_t)stored->len;
    if (has_nul || !text_to_whole(stored->str, MAX_BALANCE, balance))
        return OUTCOME_BAD_BALANCE;
    return OUTCOME_OK;
}

static outcome plain_read(claim *claim)
{
    redis_call get = {.command = ARGV("GET", claim->kmcode)};
    redis_result result;
    outcome outcome = account_read(claim->service, &claim->op, &get, &result);
    if (outcome == OUTCOME_OK)
        outcome = parse_balance(result.reply, &claim->balance);
    redis_result_free(&result);
    return outcome;
}

static outcome plain_write(claim *claim)
{
    claim->balance -= claim->jine;
    const char *balance = DECIMAL(claim->balance);

    /* The script does this SET, and notes the payment in the total and the ledger. */
    redis_call set = {.script = &script_plain_write,
                      .main_command = ARGV("SET", claim->kmcode, balance),
                      .keys = ACCOUNT_KEYS(claim->kmcode),
                      .arguments = ARGV(balance, claim->id, DECIMAL(claim->jine),
                                        claim->variant->name, claim->service->node)};
    redis_result result;
    outcome outcome = account_write(claim->service, &claim->op, set, &result);
    redis_result_free(&result);
    return outcome;
}

const debit_steps redis_plain = {&debit_plain, .read = plain_read, .write = plain_write};
