/* redlock: set the lock's key on several independent Redis servers. Whoever sets it on a majority
 * holds the lock. The lease is renewed, as in watchdog.
 *
 * Mends watchdog: no replica is promoted, so losing one server loses no lock.
 * Breaks when:    a server restarts empty and votes again, or the holder's process pauses.
 * See it:         overspend scenario redlock-restart --variant redlock
 */
#include "lock/redlock/vote.h"

static dlock_status redlock_try(dlock_hold *hold)
{
    random_uuid(hold->owner); /* New for each try, so a late delete cannot remove a newer key. */
    vote vote;
    vote_set_if_absent(&vote, hold);

    int64_t lease_left_ms = hold->lease_ms - vote.elapsed_ms - hold->drift_ms;
    if (vote.yes >= vote.majority && lease_left_ms > 0)
        return vote_end(&vote, DLOCK_OK);

    vote_take_back(&vote);
    bool someone_else_has_it = vote.yes < vote.majority && vote.yes + vote.no >= vote.majority;
    return vote_end(&vote, someone_else_has_it ? DLOCK_BUSY : DLOCK_UNAVAILABLE);
}

static dlock_status redlock_acquire(dlock_hold *hold)
{
    hold->drift_ms = hold->lease_ms / 100 + 2; /* A server's clock may run faster than ours. */
    return retry_until_deadline(hold, redlock_try);
}

/* So many servers said "not yours" that the rest are no majority. */
static bool is_lost(const vote *vote)
{
    return vote->servers - vote->no < vote->majority;
}

static dlock_status redlock_renew(const dlock_hold *hold, operation *renewal)
{
    vote vote;
    vote_extend_if_mine(&vote, hold, renewal);
    if (is_lost(&vote))
        return vote_end(&vote, DLOCK_LOST);
    return vote_end(&vote, vote.yes >= vote.majority ? DLOCK_OK : DLOCK_UNAVAILABLE);
}

static dlock_status redlock_release(dlock_hold *hold)
{
    vote vote;
    vote_delete_if_mine(&vote, hold);
    if (is_lost(&vote))
        return vote_end(&vote, DLOCK_LOST);
    bool majority_answered = vote.yes + vote.no >= vote.majority;
    return vote_end(&vote, majority_answered ? DLOCK_OK : DLOCK_UNAVAILABLE);
}

const dlock_kind dlock_redlock = {
    .name = "redlock",
    .lease_ms = 10000,
    .acquire = redlock_acquire,
    .release = redlock_release,
    .renew = redlock_renew,
    .backend = "redlock",
    .state_size = sizeof(redlock_state),
};
