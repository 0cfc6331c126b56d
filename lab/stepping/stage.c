#include "lab/stepping/stage.h"

#include "lab/client/node.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_LEASE_MS = 86400000 };
/* With min-replicas, a node waits half of this timeout for the replica to confirm a write. */
enum { CONFIRMING_TIMEOUT_MS = 4000 };

process *stage_node(stage *stage, int request)
{
    return &stage->nodes[stage->history.scenario->one_node ? 0 : request];
}

request_set stage_requests_on_node(const stage *stage, int request)
{
    return stage->history.scenario->one_node ? REQUEST_BIT(MAX_REQUESTS) - 1 : REQUEST_BIT(request);
}

stage *stage_open(const variant_row *variant, const scenario *scenario, int64_t short_lease_ms)
{
    stage *stage = harness_allocate(1, sizeof *stage);
    stage->history.scenario = scenario;
    stage->history.variant = variant;
    for (size_t i = 0; i < scenario->move_count; i++) {
        if (scenario->moves[i].verb == MOVE_OUTLAST && short_lease_ms > 0)
            stage->short_leased |= stage_requests_on_node(stage, scenario->moves[i].request);
    }
    stage->history.short_lease_ms = stage->short_leased != 0 ? short_lease_ms : 0;

    servers_open(&stage->servers, variant->backend);
    if (scenario_has(scenario, MOVE_CUT) || scenario_has(scenario, MOVE_FAILOVER) ||
        scenario->min_replicas > 0)
        replication_open(&stage->servers.replication, &stage->servers.redis);
    keyspace_open(&stage->keyspace, &stage->servers);
    int64_t timeout_ms = scenario->min_replicas > 0 ? CONFIRMING_TIMEOUT_MS : LAB_TIMEOUT_MS;
    for (int request = 0; request < (scenario->one_node ? 1 : scenario->requests); request++) {
        int64_t lease_ms =
            stage->short_leased & REQUEST_BIT(request) ? short_lease_ms : LONG_LEASE_MS;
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
    stage->granted = stage->lock_lost = stage->frozen = stage->may_retry = stage->claims_paid = 0;
    stage->paid = history->approved = history->count = 0;
    stage->had_fault = stage->invalid_run = history->paid_twice = false;
    history->verdict = VERDICT_HELD;
    history->wrong_at = history->cause_at = NO_EVENT;
    history->why[0] = '\0';

    keyspace_empty(&stage->keyspace);
    node_put_budget(&stage->actors[0].control, stage->nodes[0].url, STAGE_KMCODE, scenario->budget);
    keyspace_refresh(&stage->keyspace, NO_REQUEST, false, (lock_change[MAX_REQUESTS]){0});
    for (int request = 0; request < scenario->requests; request++) {
        const char *key = FORMAT("claim-%c", REQUEST_NAME(scenario_claimant(scenario, request)));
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

bool stage_is_running(const stage *stage, int request)
{
    return actor_is_live(&stage->actors[request]) && !(stage->frozen & REQUEST_BIT(request));
}

bool stage_can_move(const stage *stage, int request)
{
    return stage_is_running(stage, request) && (stage->actors[request].state == ACTOR_PAUSED ||
                                                (stage->may_retry & REQUEST_BIT(request)));
}

bool stage_can_expire(const stage *stage, int request)
{
    return keyspace_has_lease(&stage->keyspace, request);
}
