/* A debit that needs no lock. One UPDATE (atomic_debit.sql) compares and subtracts, and PostgreSQL
 * lets one UPDATE at a time change a row. A claim is a request to be paid, and `jine` its amount.
 *
 * Breaks when: the service must see the balance before it decides. Here all other work is done
 *              first, and the balance is not known until the money has moved.
 * See it:      $ overspend scenario frozen --variant atomic --store postgres
 */
#include "service/postgres/account.h"

extern const pg_statement sql_atomic_debit;

static outcome atomic_write(claim *claim)
{
    outcome paid = claim_pay(claim, &sql_atomic_debit, ARGV(NULL));
    if (paid != OUTCOME_CONFLICT)
        return paid;

    /* Nothing was paid, so find out why. If the balance is enough now, a PUT came in between. */
    outcome why = claim_look_up(claim, OUTCOME_CONFLICT);
    return why == OUTCOME_CONFLICT && claim->balance < claim->jine ? OUTCOME_INSUFFICIENT : why;
}

const debit_steps postgres_atomic = {&debit_atomic, .write = atomic_write};
