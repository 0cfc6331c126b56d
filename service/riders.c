#include "service/riders.h"

#include "lock/kind.h"
#include "service/variants.h"

/* The read rides behind each try for the lock, and is thrown away if that fails. The release rides
 * behind the write, since it follows whatever the write's outcome. */
void claim_rehearse_next(operation *op)
{
    claim *claim = (void *)((char *)op - offsetof(struct claim, op));
    const debit *debit = claim->variant->debit;
    if (op->phase == PHASE_ACQUIRE && debit->read_is_harmless &&
        kind_find(claim->variant->lock)->takes_riders) {
        op->phase = PHASE_READ;
        debit->read(claim);
    } else if (op->phase == PHASE_WRITE && claim->hold->kind->takes_riders) {
        op->phase = PHASE_RELEASE;
        claim->hold->renewal.releasing = true; /* A renewal that finds it gone has lost nothing. */
        claim->hold->kind->release(claim->hold);
    }
}
