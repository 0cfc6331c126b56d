/* row-lock: BEGIN, SELECT ... FOR UPDATE, work, UPDATE, COMMIT. The SELECT locks the account's row
 * until the transaction ends. A claim is a request to be paid, and `jine` is its amount.
 *
 * Mends:       the lock and the balance are in one place. A holder that loses the lock also loses
 *              its transaction, so its late write cannot pay.
 * Breaks when: a holder freezes. The money stays exact, but the others wait until the server rolls
 *              it back. Every claim also keeps a connection for all of its work.
 * See it:      $ overspend scenario frozen --variant row-lock --store postgres
 */
#include "service/postgres/account.h"

extern const pg_statement sql_row_lock_read, sql_row_lock_write;

static outcome row_lock_read(claim *claim)
{
    outcome read = claim_begin(claim);
    if (read == OUTCOME_OK)
        read = claim_select(claim, &sql_row_lock_read);
    if (claim->key[0] != '\0' && (read == OUTCOME_OK || read == OUTCOME_NO_BUDGET))
        read = claim_look_up(claim, read);
    return claim_roll_back_if_refused(claim, read);
}

static outcome row_lock_write(claim *claim)
{
    outcome paid =
        claim_pay(claim, &sql_row_lock_write, ARGV(DECIMAL(claim->balance - claim->jine)));
    return claim_commit(claim, paid); /* This also releases the row. */
}

const debit_steps postgres_row_lock = {&debit_row_lock, .read = row_lock_read,
                                       .write = row_lock_write};
