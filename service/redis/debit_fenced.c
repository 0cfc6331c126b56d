/* A debit that does not trust the lock. The read signs the account with the holder's name, unless
 * a newer token has been there. The write goes through only while that signature stands.
 *
 * Checking the token at the write alone is not enough: A and B would both read the old balance,
 * A would write, and then B, whose token is higher, would write as well. */
#include "lock/kind.h"
#include "service/variants.h"

extern const redis_script script_fenced_read, script_fenced_write;

static outcome fenced_read(claim *claim)
{
    const dlock_hold *hold = claim->hold;
    return claim_eval(claim, &script_fenced_read,
                      ARGV(hold->owner, hold->kind->name, DECIMAL(hold->token),
                           DECIMAL(hold->lease_ms), DECIMAL(claim->jine)));
}

static outcome fenced_write(claim *claim)
{
    return claim_eval(claim, &script_fenced_write,
                      ARGV(claim->hold->owner, DECIMAL(claim->balance), claim->id,
                           DECIMAL(claim->jine), claim->variant->name, claim->service->node));
}

const debit debit_fenced = {
    .name = "fenced", .idempotent = true, .read = fenced_read, .write = fenced_write};
