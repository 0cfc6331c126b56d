/* none: no lock at all. Every request goes straight to the balance.
 *
 * Breaks when: two requests both read the balance before either of them has written it.
 * See it:      $ overspend scenario race-one-node --variant none
 */
#include "lock/kind.h"

static dlock_status do_nothing(dlock_hold *hold)
{
    (void)hold;
    return DLOCK_OK;
}

const dlock_kind dlock_none = {
    .name = "none", .acquire = do_nothing, .release = do_nothing, .needs_no_server = true};
