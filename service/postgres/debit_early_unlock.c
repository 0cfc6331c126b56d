/* early-unlock: the watchdog lock and the plain debit, inside a transaction. It is broken on
 * purpose, in the way that this Spring method is:
 *
 *     @Transactional void pay() { lock.lock(); try { read; write; } finally { lock.unlock(); } }
 *
 * Spring commits after the method has returned, so the unlock comes first.
 *
 * Mends:       nothing. To mend it, put the lock outside the transaction.
 * Breaks when: the next holder reads before the COMMIT, and so sees the old balance. That needs no
 *              fault at all.
 * See it:      $ overspend scenario late-commit --variant early-unlock --store postgres
 */
#include "service/postgres/account.h"

static outcome early_unlock_read(claim *claim)
{
    outcome read = claim_begin(claim);
    if (read == OUTCOME_OK)
        read = postgres_plain.read(claim);
    return claim_roll_back_if_refused(claim, read);
}

static outcome early_unlock_write(claim *claim)
{
    outcome paid = postgres_plain.write(claim);
    claim_release_lock(claim, paid); /* The mistake: nobody else can see the write yet. */
    return claim_commit(claim, paid);
}

const debit_steps postgres_early_unlock = {&debit_early_unlock, .read = early_unlock_read,
                                           .write = early_unlock_write};
