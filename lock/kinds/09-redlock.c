/* redlock: lua's key, on a majority of servers that know nothing of each other. It is renewed.
 *
 * Mends watchdog: no replica is promoted, so losing one server loses no lock.
 * Breaks when:    a server restarts empty and votes again, or the holder's process pauses.
 * See it:         overspend scenario redlock-restart --variant redlock
 */
#include "lock/redlock/vote.h"

extern const redis_script script_delete_if_mine, script_extend_if_mine;

#define ON_THE_KEY(lua, ...)                                                                       \
    (&(call){.script = &(lua), .keys = ARGV(hold->name), .arguments = ARGV(__VA_ARGS__)})

static dlock_status redlock_try(dlock_hold *hold)
{
    random_uuid(hold->owner); /* New for each try, so an earlier try's late delete misses. */
    string_list set = ARGV("SET", hold->name, hold->owner, "NX", "PX", DECIMAL(hold->lease_ms));
    vote vote;
    if (!vote_begin(&vote, hold, hold->op, &(call){.commands = (string_list[]){set, NULL}},
                    NO_SERVERS))
        return DLOCK_UNAVAILABLE;
    hold->servers_reached = vote.reached;

    int64_t validity_ms = hold->lease_ms - vote.elapsed_ms - hold->drift_ms;
    if (vote.yes >= vote.majority && validity_ms > 0)
        return vote_end(&vote, DLOCK_OK);

    /* On every server: a silent one may have set the key too. */
    vote_take_back(&vote, ON_THE_KEY(script_delete_if_mine, hold->owner));
    bool taken = vote.yes < vote.majority && vote.yes + vote.no >= vote.majority;
    return vote_end(&vote, taken ? DLOCK_BUSY : DLOCK_UNAVAILABLE);
}

static dlock_status redlock_acquire(dlock_hold *hold)
{
    hold->drift_ms = hold->lease_ms / 100 + 2; /* A server's clock may run faster than ours. */
    return retry_until_deadline(hold, redlock_try);
}

static dlock_status redlock_renew(const dlock_hold *hold, operation *renewer)
{
    vote vote;
    if (!vote_begin(&vote, hold, renewer,
                    ON_THE_KEY(script_extend_if_mine, hold->owner, DECIMAL(hold->lease_ms)),
                    NO_SERVERS))
        return DLOCK_UNAVAILABLE;
    if (vote.defeated)
        return vote_end(&vote, DLOCK_LOST);
    return vote_end(&vote, vote.yes >= vote.majority ? DLOCK_OK : DLOCK_UNAVAILABLE);
}

static dlock_status redlock_release(dlock_hold *hold)
{
    vote vote;
    if (!vote_begin(&vote, hold, hold->op, ON_THE_KEY(script_delete_if_mine, hold->owner),
                    hold->servers_reached))
        return DLOCK_UNAVAILABLE;
    if (vote.defeated)
        return vote_end(&vote, DLOCK_LOST);
    return vote_end(&vote, vote.yes + vote.no >= vote.majority ? DLOCK_OK : DLOCK_UNAVAILABLE);
}

static dlock_status redlock_set_depth(dlock_hold *hold)
{
    return clock_ms() < hold->renewal.good_until_ms ? DLOCK_OK : DLOCK_LOST; /* Counted here. */
}

const dlock_kind dlock_redlock = {
    .name = "redlock",
    .lease_ms = 10000,
    .acquire = redlock_acquire,
    .release = redlock_release,
    .renew = redlock_renew,
    .set_depth = redlock_set_depth,
    .backend = &redlock_backend,
};
