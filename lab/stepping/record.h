/* Keeps a stage's history: after each move, who holds the lock, and who only thinks so. */
#pragma once

#include "lab/stepping/stage.h"

/* `phase` is the one that the request was parked before. */
void record_step(stage *stage, int request, const char *phase);
/* Looks for renewals and ended leases. Those of `expected` were meant to end. */
void record_time_passing(stage *stage, request_set expected);
/* After a server has gone or come back: the fault, and the locks and payments that went with it. */
void record_outage(stage *stage, const char *text);
__attribute__((format(printf, 3, 4))) void record_fault(stage *stage, int request,
                                                        const char *format, ...);
