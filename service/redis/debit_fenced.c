/* A debit that does not trust the lock.
 *
 * The read (fenced_read.lua) stores this holder as the account's owner. It refuses if a holder with
 * a higher token has been there. The write (fenced_write.lua) pays only if this holder is still the
 * owner. So a holder that lost its lock during a pause is refused, and nothing is paid.
 *
 * Checking the token only at the write is not enough. A and B would both read the old balance,
 * A would write, and then B would write too, because its token is higher.
 *
 * See it: overspend scenario frozen --variant fenced
 */
#include "service/redis/account.h"

extern const redis_script script_fenced_read, script_fenced_write;

static outcome fenced_read(claim *claim)
{
    const dlock_hold *hold = claim->hold;
    return claim_run_read(claim, &script_fenced_read,
                          ARGV(hold->owner, hold->kind->name, DECIMAL(hold->token),
                               DECIMAL(hold->lease_ms), DECIMAL(claim->jine)));
}

static outcome fenced_write(claim *claim)
{
    return claim_run_write(claim, &script_fenced_write,
                           ARGV(claim->hold->owner, DECIMAL(claim->balance), claim->id,
                                DECIMAL(claim->jine), claim->variant->name, claim->service->node));
}

const debit debit_fenced = {
    .name = "fenced", .idempotent = true, .read = fenced_read, .write = fenced_write};
