/* No read to go stale: one script compares and subtracts, and Redis runs one script at a time.
 * The price is that the work comes first, and cannot depend on the balance. */
#include "service/variants.h"

extern const redis_script script_atomic_debit;

static outcome atomic_write(claim *claim)
{
    return claim_eval(
        claim, &script_atomic_debit,
        ARGV(claim->id, DECIMAL(claim->jine), claim->variant->name, claim->service->node));
}

const debit debit_atomic = {.name = "atomic", .idempotent = true, .write = atomic_write};
