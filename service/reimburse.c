/* The flow that every variant runs: acquire, read, work, write, release. */
#include "lock/hold.h"
#include "service/redis/account.h"
#include "service/variants.h"

/* Stands for whatever a real service does here: checking receipts, asking a manager. */
static void do_the_work(claim *claim)
{
    operation *op = &claim->op;
    op->phase = PHASE_WORK;
    if (claim->work_ms > 0)
        operation_sleep(op, claim->work_ms);
}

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

    do_the_work(claim);

    claim->op.phase = PHASE_WRITE;
    return debit->write(claim);
}

outcome reimburse(claim *claim)
{
    const service *service = claim->service;
    const variant *variant = claim->variant;

    dlock_status lock =
        hold_acquire(service->locks, kind_find(variant->lock), LOCK_KEY(claim->kmcode),
                     &service->lock_options, &claim->op, &claim->hold);
    if (lock != DLOCK_OK)
        return lock == DLOCK_BUSY ? OUTCOME_BUSY : OUTCOME_UNAVAILABLE;

    outcome outcome = pay(claim, variant->debit);

    /* The money has moved or it has not. A failed release changes neither. */
    hold_release(claim->hold, &claim->op);
    return outcome;
}
