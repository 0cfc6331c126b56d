/* Real nodes and a Redis of their own, on which claims take one step at a time. */
#pragma once

#include "lab/judging/history.h"
#include "lab/processes/servers.h"
#include "lab/stepping/actor.h"
#include "lab/stepping/keyspace.h"

typedef struct {
    servers servers;
    process nodes[MAX_REQUESTS];
    actor actors[MAX_REQUESTS];
    keyspace keyspace;
    history history;

    request_set short_leased;
    request_set granted; /* Their acquire succeeded. */
    request_set robbed;  /* Their lock went, and not by their own release. */
    request_set frozen;  /* By their node. */
    request_set woken;   /* Since they last tried, a lock was released or expired. */
    request_set claims_paid;
    int64_t paid;
    bool struck; /* There has been a fault or an expiry. */
    bool spoilt; /* A lease ran out that no move was waiting for. */
} stage;

/* Starts the processes and the claims. The scenario must outlive the stage; its moves say which
 * nodes get the short lease. All others have one that thinking time never ends. */
stage *stage_open(const variant_row *variant, const scenario *scenario, int64_t short_lease_ms);
/* Back to the start, on the same processes. */
void stage_reset(stage *stage);
void stage_close(stage *stage);

process *stage_node(stage *stage, int request);
/* Live, on a running node, and not blocked with no reason to try again. */
bool stage_can_move(const stage *stage, int request);
bool stage_can_expire(const stage *stage, int request);

/* Each of these does nothing if it cannot apply. */
void stage_step(stage *stage, int request);
void stage_expire(stage *stage, int request);
void stage_outlast(stage *stage, int request, int64_t leases);
void stage_freeze(stage *stage, int request);
void stage_thaw(stage *stage, int request);
void stage_kill(stage *stage, int request);

/* The stage has a replica if its scenario has one of these two moves. */
void stage_cut(stage *stage);
void stage_fail_over(stage *stage);
/* For a variant with Redlock's servers, which count from 1. */
void stage_down(stage *stage, int server);
void stage_restart(stage *stage, int server);
