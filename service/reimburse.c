/* The flow of a claim: acquire, read, work, write, release.
 * The claim's variant chooses the lock (lock/kinds/) and the debit (service/redis/). */
#include "service/reimburse.h"

/* Stands for whatever a real service does here: checking receipts, asking a manager. */
static void do_the_work(claim *claim)
{
    if (claim->work_ms > 0)
        operation_sleep(&claim->op, claim->work_ms);
}

/* The phases are only labels, for the lab's timelines. */
static outcome pay(claim *claim, const debit *debit)
{
    if (debit->read != NULL) {
        claim->op.phase = PHASE_READ;
        outcome read = debit->read(claim);
        if (read != OUTCOME_OK)
            return read;
        if (claim->balance < claim->jine)
            return OUTCOME_INSUFFICIENT;
    }

    claim->op.phase = PHASE_WORK;
    do_the_work(claim);

    claim->op.phase = PHASE_WRITE;
    return debit->write(claim);
}

outcome reimburse(claim *claim)
{
    outcome locked = claim_acquire_lock(claim);
    if (locked != OUTCOME_OK)
        return locked;

    outcome outcome = pay(claim, claim->variant->debit);

    /* The money has moved or it has not. A failed release changes neither. */
    claim_release_lock(claim);
    return outcome;
}
