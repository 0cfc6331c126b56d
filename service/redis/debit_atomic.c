/* A debit that needs no lock. One script (atomic_debit.lua) compares and subtracts, and Redis runs
 * one script at a time. The script also stores the claim's Idempotency-Key, so a retry is not paid
 * again. A claim is a request to be paid. `kmcode` is its account, and `jine` its amount.
 *
 * Breaks when: the service must see the balance before it decides. Here all other work is done
 *              first, and the balance is not known until the money has moved.
 * See it:      $ overspend scenario frozen --variant atomic
 */
#include "service/redis/account.h"

extern const redis_script script_atomic_debit;

static outcome atomic_write(claim *claim)
{
    return claim_run_write(
        claim, &script_atomic_debit,
        ARGV(claim->id, DECIMAL(claim->jine), claim->variant->name, claim->service->node));
}

const debit_steps redis_atomic = {&debit_atomic, .write = atomic_write};
