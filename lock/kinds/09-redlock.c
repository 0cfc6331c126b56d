/* redlock: set the lock's key on several independent Redis servers. Whoever sets it on a majority
 * holds the lock. Each server answers yes, answers no, or does not answer.
 *
 * Mends:       a flaw of 08-watchdog.c, whose lock is lost if its one Redis fails over. Here the
 *              other servers still have the key.
 * Breaks when: a server restarts empty and says yes to a second request, or the holder's process
 *              pauses until its lease ends.
 * See it:      $ overspend scenario redlock-restart --variant redlock
 */
#include "lock/redlock/vote.h"

static dlock_status redlock_try(dlock_hold *hold)
{
    choose_new_owner(hold); /* For each try, so a late delete cannot remove a newer key. */
    vote vote;
    vote_set_if_absent(&vote, hold);

    int64_t lease_left_ms = hold->lease_ms - vote.elapsed_ms - hold->drift_ms;
    if (vote.yes >= vote.majority && lease_left_ms > 0)
        return vote_end(&vote, DLOCK_OK);

    vote_take_back(&vote);
    bool majority_answered = vote.yes + vote.no >= vote.majority;
    bool someone_else_has_it = majority_answered && vote.yes < vote.majority;
    return vote_end(&vote, someone_else_has_it ? DLOCK_BUSY : DLOCK_UNAVAILABLE);
}

/* A server's clock may run faster than ours. Redlock allows 1% for that, and 2 ms for rounding. */
static void allow_for_drift(dlock_hold *hold)
{
    hold->drift_ms = hold->lease_ms / 100 + 2;
}

static dlock_status redlock_acquire(dlock_hold *hold)
{
    allow_for_drift(hold);
    return retry_until_deadline(hold, redlock_try);
}

/* Even if every server that did not say no had our key, that would be no majority. */
static bool is_lost(const vote *vote)
{
    return vote->servers - vote->no < vote->majority;
}

/* Runs extend_if_mine.lua on every server. */
static dlock_status redlock_renew(const dlock_hold *hold, operation *renewal)
{
    vote vote;
    vote_extend_if_mine(&vote, hold, renewal);
    if (is_lost(&vote))
        return vote_end(&vote, DLOCK_LOST);
    return vote_end(&vote, vote.yes >= vote.majority ? DLOCK_OK : DLOCK_UNAVAILABLE);
}

static dlock_status redlock_extend(dlock_hold *hold)
{
    allow_for_drift(hold);
    return redlock_renew(hold, hold->op);
}

/* Runs delete_if_mine.lua on every server. */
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
    .extend = redlock_extend,
    .backend = "redlock",
    .state_size = sizeof(redlock_state),
};
