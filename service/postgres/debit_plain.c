/* The plain debit: SELECT the balance, and later UPDATE it without looking again. In between,
 * service/reimburse.c checks that the balance is enough. A claim is a request to be paid. `kmcode`
 * is its account, and `jine` its amount.
 *
 * Breaks when: another claim writes between the SELECT and the UPDATE. Only the lock prevents that.
 *              A transaction around the two would not: at READ COMMITTED, both would commit.
 * See it:      $ overspend scenario race --variant none --store postgres
 */
#include "service/postgres/account.h"

extern const pg_statement sql_plain_read, sql_plain_write;

static outcome plain_read(claim *claim)
{
    return claim_select(claim, &sql_plain_read);
}

static outcome plain_write(claim *claim)
{
    outcome paid = claim_pay(claim, &sql_plain_write, ARGV(DECIMAL(claim->balance - claim->jine)));
    return paid == OUTCOME_CONFLICT ? OUTCOME_NO_BUDGET : paid; /* Someone deleted the row. */
}

const debit_steps postgres_plain = {&debit_plain, .read = plain_read, .write = plain_write};
