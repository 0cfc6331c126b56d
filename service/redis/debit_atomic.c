/* A debit that needs no lock. One script (atomic_debit.lua) compares and subtracts, and Redis runs
 * one script at a time, so no balance that was read can go stale.
 *
 * The price: the work comes before the script, so it cannot depend on the balance.
 * See it:    overspend scenario frozen --variant atomic
 */
#include "service/redis/account.h"

extern const redis_script script_atomic_debit;

static outcome atomic_write(claim *claim)
{
    return claim_run_write(
        claim, &script_atomic_debit,
        ARGV(claim->id, DECIMAL(claim->jine), claim->variant->name, claim->service->node));
}

const debit debit_atomic = {.name = "atomic", .idempotent = true, .write = atomic_write};
