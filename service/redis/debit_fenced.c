/* A debit that does not trust the lock. A claim is a request to be paid, and `jine` is its amount.
 *
 * The read (fenced_read.lua) checks the token. If a holder with a higher token has been here, it
 * refuses. Otherwise it also writes this holder's name into the account's `owner` field.
 * The write (fenced_write.lua) pays only if `owner` still has that name. So a holder that lost its
 * lock during a pause gets OUTCOME_LOCK_LOST, and nothing is paid.
 *
 * It would not be enough to check the token at the write. A and B would both read the old balance,
 * A would write, and then B would write too, because its token is higher.
 *
 * See it: $ overspend scenario frozen --variant fenced
 */
#include "service/redis/account.h"

extern const redis_script script_fenced_read, script_fenced_write;

/* Each kind of lock counts its own tokens, and the highest one is remembered for one lease. */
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

const debit_steps redis_fenced = {&debit_fenced, .read = fenced_read, .write = fenced_write};
