#include "lab/stepping/play.h"

#include "lab/stepping/moves.h"
#include "lab/stepping/record.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SHORT_LEASE_MS = 400, MAX_REPLAYS = 4 };

static int steps_taken(const history *history, int request, const char *phase)
{
    int steps = 0;
    for (const history_event *each = history->events; each < history->events + history->count;
         each++)
        steps += each->request == request && strcmp(each->phase, phase) == 0;
    return steps;
}

static bool has_arrived(const stage *stage, int request, stop stop, int release_steps)
{
    const actor *actor = &stage->actors[request];
    if (stop == STOP_AT_LAST_RELEASE)
        return actor_is_before(actor, "release") &&
               steps_taken(&stage->history, request, "release") >= release_steps - 1;
    return (stop == STOP_AT_READ && actor_is_before(actor, "read")) ||
           ((stop == STOP_AT_READ || stop == STOP_AT_WRITE) && actor_is_before(actor, "write")) ||
           (stop == STOP_AT_RELEASE && actor_is_before(actor, "release"));
}

/* Steps the request until it reaches `stop`, answers, or finds the lock taken. */
static void run(stage *stage, int request, stop stop, int release_steps)
{
    const actor *actor = &stage->actors[request];
    while (actor_is_live(actor) && !has_arrived(stage, request, stop, release_steps)) {
        moves_step(stage, request);
        if (actor->state == ACTOR_BLOCKED)
            return;
    }
}

static void alternate(stage *stage, int one, int other)
{
    while (stage_can_move(stage, one) || stage_can_move(stage, other)) {
        if (stage_can_move(stage, one))
            moves_step(stage, one);
        if (stage_can_move(stage, other))
            moves_step(stage, other);
    }
}

void play_move(stage *stage, const move *move, int release_steps)
{
    switch (move->verb) {
    case MOVE_STEP:
        moves_step(stage, move->request);
        break;
    case MOVE_RUN:
        run(stage, move->request, move->stop, release_steps);
        break;
    case MOVE_ALTERNATE:
        alternate(stage, move->request, move->other);
        break;
    case MOVE_EXPIRE:
        moves_expire(stage, move->request);
        break;
    case MOVE_OUTLAST:
        moves_outlast(stage, move->request, move->leases);
        break;
    case MOVE_FREEZE:
        moves_freeze(stage, move->request);
        break;
    case MOVE_THAW:
        moves_thaw(stage, move->request);
        break;
    case MOVE_KILL:
        moves_kill(stage, move->request);
        break;
    case MOVE_CUT:
        moves_cut(stage);
        break;
    case MOVE_FAILOVER:
        moves_fail_over(stage);
        break;
    case MOVE_DOWN:
        moves_down(stage, (int)move->server);
        break;
    case MOVE_RESTART:
        moves_restart(stage, (int)move->server);
        break;
    }
}

static bool run_one(stage *stage)
{
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (stage_can_move(stage, request)) {
            run(stage, request, STOP_AT_END, 0);
            return true;
        }
    }
    return false;
}

/* When nobody can move, all that is left to happen is that a lease runs out. */
static bool expire_one(stage *stage)
{
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (stage_can_expire(stage, request)) {
            moves_expire(stage, request);
            return true;
        }
    }
    return false;
}

static bool fresh_claim_can_acquire(stage *stage)
{
    process *node = stage_node(stage, stage->history.scenario->requests - 1);
    if (node->pid == 0)
        process_restart(node);
    actor fresh = {0};
    actor_start(&fresh, node, CLAIM_BODY(STAGE_KMCODE, stage->history.scenario->jine), NULL);
    for (int steps = 0; steps < MAX_EVENTS && fresh.state == ACTOR_PAUSED; steps++) {
        if (!actor_is_before(&fresh, "acquire"))
            break;
        actor_step(&fresh);
    }
    bool acquired = fresh.state == ACTOR_PAUSED && !actor_is_before(&fresh, "acquire");
    actor_abandon(&fresh);
    actor_close(&fresh);
    return acquired;
}

void play_to_the_end(stage *stage)
{
    history *history = &stage->history;
    for (int request = 0; request < MAX_REQUESTS; request++)
        moves_thaw(stage, request);
    while (run_one(stage) || expire_one(stage))
        continue;
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (actor_is_live(&stage->actors[request])) {
            actor_abandon(&stage->actors[request]);
            record_fault(stage, request, "waits in vain");
        }
    }
    if (history_overspent(history) > 0)
        history->verdict = VERDICT_OVERSPENT;
    else
        history->verdict = fresh_claim_can_acquire(stage) ? VERDICT_HELD : VERDICT_STUCK;
    history_explain(history);
}

/* Counts the commands in this lock's release, by running one claim alone. */
static int count_release_steps(const variant_row *variant, const scenario *scenario)
{
    bool needed = false;
    for (size_t i = 0; i < scenario->move_count; i++)
        needed |= scenario->moves[i].stop == STOP_AT_LAST_RELEASE;
    if (!needed)
        return 0;
    struct scenario solo;
    scenario_init(&solo, "solo", 1);
    stage *stage = stage_open(variant, &solo, 0);
    run(stage, 0, STOP_AT_END, 0);
    int steps = steps_taken(&stage->history, 0, "release");
    stage_close(stage);
    return steps;
}

static bool can_play(const variant_row *variant, const scenario *scenario, char *why)
{
    if (variant->skip_reason != NULL)
        return FAIL(why, "%s.", variant->skip_reason);
    if ((scenario_has(scenario, MOVE_DOWN) || scenario_has(scenario, MOVE_RESTART)) &&
        !variant->backend->has_server_faults)
        return FAIL(why, "%s stops or restarts Redlock's servers, and %s has none.", scenario->name,
                    variant->name);
    return !scenario->keyed || variant->idempotent ||
           FAIL(why, "%s refuses an Idempotency-Key, because its debit cannot keep the promise.",
                variant->name);
}

history *play_scenario(const variant_row *variant, const scenario *scenario)
{
    history *history = harness_allocate(1, sizeof *history);
    if (!can_play(variant, scenario, history->why)) {
        history->scenario = scenario;
        history->variant = variant;
        history->verdict = VERDICT_SKIPPED;
        return history;
    }
    int release_steps = count_release_steps(variant, scenario);
    for (int replays = 0; replays <= MAX_REPLAYS; replays++) {
        stage *stage = stage_open(variant, scenario, (int64_t)FIRST_SHORT_LEASE_MS << replays);
        for (size_t i = 0; i < scenario->move_count && !stage->invalid_run; i++)
            play_move(stage, &scenario->moves[i], release_steps);
        if (!stage->invalid_run)
            play_to_the_end(stage);
        bool invalid_run = stage->invalid_run;
        *history = stage->history;
        history->replays = replays;
        stage_close(stage);
        if (!invalid_run)
            return history;
    }
    harness_fail("%s against %s: even a lease of %s ms ran out when no move waited for it. Is the "
                 "machine overloaded, or does the lock set a short lease of its own?",
                 scenario->name, variant->name, DECIMAL(history->short_lease_ms));
}
