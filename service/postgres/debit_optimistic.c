/* optimistic: no lock. Read the balance, work, and write only if the balance is still the same
 * (optimistic_write.sql). If it is not, that is a conflict, and service/reimburse.c starts again.
 * JPA's @Version does the same with a counter. A claim is a request to be paid.
 *
 * Mends:       there is no lock to lose, and the work may still depend on the balance.
 * Breaks when: many claims meet on one account. The money stays exact, but each payment makes all
 *              the others do their work again. So the work must be safe to repeat.
 * See it:      $ overspend scenario race --variant optimistic --store postgres
 */
#include "service/postgres/account.h"

extern const pg_statement sql_plain_read, sql_optimistic_write;

/* A retry with an Idempotency-Key must find its first approval, even if no money is left. */
static outcome optimistic_read(claim *claim)
{
    return claim->key[0] != '\0' ? claim_look_up(claim, OUTCOME_OK)
                                 : claim_select(claim, &sql_plain_read);
}

static outcome optimistic_write(claim *claim)
{
    outcome paid = claim_pay(claim, &sql_optimistic_write, ARGV(DECIMAL(claim->balance)));
    return paid == OUTCOME_CONFLICT && claim->key[0] != '\0' ? claim_look_up(claim, paid) : paid;
}

const debit_steps postgres_optimistic = {&debit_optimistic, .read = optimistic_read,
                                         .write = optimistic_write};
