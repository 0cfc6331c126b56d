/* Real nodes and a Redis of their own, on which claims take one step at a time. */
#pragma once

#include "lab/backends/servers.h"
#include "lab/judging/history.h"
#include "lab/stepping/actor.h"
#include "lab/stepping/keyspace.h"

typedef struct {
    servers servers;
    process nodes[MAX_REQUESTS];
    actor actors[MAX_REQUESTS];
    keyspace keyspace;
    history history;

    request_set short_leased;
    request_set granted;   /* Their acquire succeeded. */
    request_set lock_lost; /* Their lock expired or was removed by someone else. */
    request_set frozen;    /* Their node is stopped by SIGSTOP. */
    request_set may_retry; /* Since they last tried, a lock was released or expired. */
    request_set claims_paid;
    int64_t paid;
    bool had_fault;   /* There has been a fault or an expiry. */
    bool invalid_run; /* A lease ran out that no move was waiting for: play it again. */
} stage;

/* Starts the processes and the claims. The scenario must outlive the stage; its moves say which
 * nodes get the short lease. All other nodes get a lease of a day, which ends only by an `expire`
 * move. */
stage *stage_open(const variant_row *variant, const scenario *scenario, int64_t short_lease_ms);
/* Puts the budget and the claims back to their start, and keeps the same processes. */
void stage_reset(stage *stage);
void stage_close(stage *stage);

process *stage_node(stage *stage, int request);
/* The requests that run on the same node as this one, itself included. */
request_set stage_requests_on_node(const stage *stage, int request);
/* True if the request has not ended, and its node is not frozen. */
bool stage_is_running(const stage *stage, int request);
/* True if it is running and not blocked. A blocked request can move again once a lock is freed. */
bool stage_can_move(const stage *stage, int request);
bool stage_can_expire(const stage *stage, int request);
