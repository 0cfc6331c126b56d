#include "lab/stepping/stage.h"

#include "lab/stepping/record.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_LEASE_MS = 86400000, EXPIRY_POLL_MS = 10, MAX_EXTRA_LEASES = 10 };
/* A write that is never confirmed takes half of this. */
enum { CONFIRMING_TIMEOUT_MS = 4000 };

process *stage_node(stage *stage, int request)
{
    return &stage->nodes[stage->history.scenario->one_node ? 0 : request];
}

static request_set sharing_node(const stage *stage, int request)
{
    return stage->history.scenario->one_node ? ONLY(MAX_REQUESTS) - 1 : ONLY(request);
}

stage *stage_open(const variant_row *variant, const scenario *scenario, int64_t short_lease_ms)
{
    stage *stage = harness_allocate(1, sizeof *stage);
    stage->history.scenario = scenario;
    stage->history.variant = variant;
    for (size_t i = 0; i < scenario->move_count; i++) {
        if (scenario->moves[i].verb == OUTLAST && short_lease_ms > 0)
            stage->short_leased |= sharing_node(stage, scenario->moves[i].request);
    }
    stage->history.short_lease_ms = stage->short_leased != 0 ? short_lease_ms : 0;

    servers_open(&stage->servers, variant);
    if (scenario_has(scenario, CUT) || scenario_has(scenario, FAILOVER) ||
        scenario->min_replicas > 0)
        replication_open(&stage->servers.replication, &stage->servers.redis);
    keyspace_open(&stage->keyspace, &stage->servers);
    int64_t timeout_ms = scenario->min_replicas > 0 ? CONFIRMING_TIMEOUT_MS : LAB_TIMEOUT_MS;
    for (int request = 0; request < (scenario->one_node ? 1 : scenario->requests); request++) {
        int64_t lease_ms = stage->short_leased & ONLY(request) ? short_lease_ms : LONG_LEASE_MS;
        servers_start_node(&stage->servers, &stage->nodes[request],
                           ARGV("--variant", variant->name, "--lease-ms", DECIMAL(lease_ms),
                                "--wait-ms", "forever", "--min-replicas",
                                DECIMAL(scenario->min_replicas), "--redis-timeout-ms",
                                DECIMAL(timeout_ms)));
    }
    stage_reset(stage);
    return stage;
}

void stage_reset(stage *stage)
{
    history *history = &stage->history;
    const scenario *scenario = history->scenario;
    for (int request = 0; request < scenario->requests; request++) {
        process *node = stage_node(stage, request);
        node->pid != 0 ? process_thaw(node) : process_restart(node);
        actor_abandon(&stage->actors[request]);
    }
    stage->granted = stage->robbed = stage->frozen = stage->woken = stage->claims_paid = 0;
    stage->paid = history->approved = history->count = 0;
    stage->struck = stage->spoilt = history->paid_twice = false;
    history->verdict = HELD;
    history->wrong_at = history->cause_at = NO_EVENT;
    history->why[0] = '\0';

    keyspace_empty(&stage->keyspace);
    node_put_budget(&stage->actors[0].control, stage->nodes[0].url, STAGE_KMCODE, scenario->budget);
    keyspace_look(&stage->keyspace, NOBODY, false, (fate[MAX_REQUESTS]){0});
    for (int request = 0; request < scenario->requests; request++) {
        const char *key = URL("claim-%c", REQUEST_NAME(scenario_claimant(scenario, request)));
        actor_start(&stage->actors[request], stage_node(stage, request),
                    CLAIM_BODY(STAGE_KMCODE, scenario->jine), scenario->keyed ? key : NULL);
    }
}

void stage_close(stage *stage)
{
    for (int request = 0; request < MAX_REQUESTS; request++)
        process_kill(&stage->nodes[request]);
    for (int request = 0; request < MAX_REQUESTS; request++)
        actor_close(&stage->actors[request]);
    for (int request = 0; request < MAX_REQUESTS; request++)
        process_close(&stage->nodes[request]);
    keyspace_close(&stage->keyspace);
    servers_close(&stage->servers);
    free(stage);
}

static bool is_running(const stage *stage, int request)
{
    return actor_is_live(&stage->actors[request]) && !(stage->frozen & ONLY(request));
}

bool stage_can_move(const stage *stage, int request)
{
    return is_running(stage, request) &&
           (stage->actors[request].state == PARKED || (stage->woken & ONLY(request)));
}

bool stage_can_expire(const stage *stage, int request)
{
    return keyspace_has_lease(&stage->keyspace, request);
}

void stage_step(stage *stage, int request)
{
    actor *actor = &stage->actors[request];
    if (!is_running(stage, request))
        return;
    if (stage->short_leased != 0)
        record_time_passing(stage, 0);
    char phase[sizeof actor->next_phase];
    memcpy(phase, actor->next_phase, sizeof phase);
    int64_t began_ms = clock_ms();
    actor_step(actor);
    record_step(stage, request, phase);
    /* So slow a step may have seen a lease both begin and end, and left no sign of it. */
    if (stage->short_leased & ONLY(request))
        stage->spoilt |= clock_ms() - began_ms >= stage->history.short_lease_ms;
}

void stage_expire(stage *stage, int request)
{
    keyspace_expire(&stage->keyspace, request);
    record_time_passing(stage, ONLY(request));
}

/* A running holder of a renewed lock is meant to keep it, however long the wait. */
static request_set meant_to_expire(const stage *stage)
{
    request_set meant = 0;
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (!stage->history.variant->renewed || !is_running(stage, request))
            meant |= ONLY(request);
    }
    return meant;
}

void stage_outlast(stage *stage, int request, int64_t leases)
{
    int64_t lease_ms = stage->history.short_lease_ms;
    record_fault(stage, request, "%s lease%s pass%s", DECIMAL(leases), leases > 1 ? "s" : "",
                 leases > 1 ? "" : "es");
    clock_sleep_ms(leases * lease_ms);
    request_set meant = meant_to_expire(stage);
    record_time_passing(stage, meant);
    int64_t deadline_ms = clock_ms() + MAX_EXTRA_LEASES * lease_ms;
    while ((meant & ONLY(request)) && stage_can_expire(stage, request) &&
           clock_ms() < deadline_ms) {
        clock_sleep_ms(EXPIRY_POLL_MS);
        record_time_passing(stage, meant);
    }
}

void stage_freeze(stage *stage, int request)
{
    record_time_passing(stage, 0);
    process_freeze(stage_node(stage, request));
    stage->frozen |= sharing_node(stage, request);
    record_fault(stage, request, "frozen (SIGSTOP)");
}

void stage_thaw(stage *stage, int request)
{
    if (!(stage->frozen & ONLY(request)))
        return;
    process_thaw(stage_node(stage, request));
    stage->frozen &= ~sharing_node(stage, request);
    record_fault(stage, request, "thaws (SIGCONT)");
}

void stage_kill(stage *stage, int request)
{
    process_kill(stage_node(stage, request));
    stage->frozen &= ~sharing_node(stage, request);
    for (int each = 0; each < MAX_REQUESTS; each++) {
        if (sharing_node(stage, request) & ONLY(each))
            actor_mourn(&stage->actors[each]);
    }
    record_fault(stage, request, "killed (SIGKILL)");
}
