/* The flow of a claim, which is a request to be paid the amount `jine`:
 * acquire the lock, read the balance, work, write the balance, release the lock.
 * The claim's variant chooses the lock (lock/kinds/) and the way to read and write (a `debit`). */
#include "service/reimburse.h"

#include "service/store.h"

/* Stands for whatever a real service does here: checking receipts, asking a manager. */
static void do_the_work(claim *claim)
{
    if (claim->work_ms > 0)
        operation_sleep(&claim->op, claim->work_ms);
}

/* The phases are only labels, for the lab's timelines. */
static outcome pay(claim *claim, const debit_steps *debit)
{
    if (debit->read != NULL) { /* A debit with no read checks the balance as it writes. */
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

    const debit_steps *debit = store_steps_of(claim->service->store, claim->variant->debit);
    outcome paid = pay(claim, debit);
    while (paid == OUTCOME_CONFLICT) /* Only the optimistic debit has conflicts. */
        paid = claim_may_start_again(claim) ? pay(claim, debit) : OUTCOME_BUSY;

    /* If the release fails, the outcome stays the same: the payment is decided by now. */
    claim_release_lock(claim, paid);
    return paid;
}
