/* optimistic: no lock. Read the balance, work, and write only if the balance is still the same
 * (optimistic_write.lua). If it is not, that is a conflict, and service/reimburse.c starts again.
 * A claim is a request to be paid, and `jine` is its amount.
 *
 * Mends:       there is no lock to lose, and the work may still depend on the balance.
 * Breaks when: many claims meet on one account. The money stays exact, but each payment makes all
 *              the others do their work again. So the work must be safe to repeat.
 * See it:      $ overspend scenario race --variant optimistic
 *              $ overspend demo --variant fenced,optimistic --condition normal --details
 */
#include "service/redis/account.h"

extern const redis_script script_optimistic_read, script_optimistic_write;

static outcome optimistic_read(claim *claim)
{
    if (claim->key[0] == '\0')
        return redis_plain.read(claim); /* GET */
    /* A retry with an Idempotency-Key must find its first approval, even if no money is left. */
    return claim_run_read(claim, &script_optimistic_read, ARGV(DECIMAL(claim->jine)));
}

/* It compares the balance itself. A version counter would miss writers that do not raise it. */
static outcome optimistic_write(claim *claim)
{
    return claim_run_write(claim, &script_optimistic_write,
                           ARGV(DECIMAL(claim->balance), claim->id, DECIMAL(claim->jine),
                                claim->variant->name, claim->service->node));
}

const debit_steps redis_optimistic = {&debit_optimistic, .read = optimistic_read,
                                      .write = optimistic_write};
