/* The moves of a scenario. Each acts on the stage, and records what happened in its history. */
#pragma once

#include "lab/stepping/stage.h"

/* Moves for one request. A move that cannot apply does nothing. */
void moves_step(stage *stage, int request);
/* Ends the request's lease now, without waiting. */
void moves_expire(stage *stage, int request);
/* Really waits for that many leases, so that renewals can happen. */
void moves_outlast(stage *stage, int request, int64_t leases);
void moves_freeze(stage *stage, int request);
void moves_thaw(stage *stage, int request);
void moves_kill(stage *stage, int request);

/* Faults in replication. The stage has a replica if its scenario has one of these two moves. */
void moves_cut(stage *stage);
void moves_fail_over(stage *stage);
/* Faults in one of Redlock's servers, which are numbered from 1. */
void moves_down(stage *stage, int server);
void moves_restart(stage *stage, int server);
