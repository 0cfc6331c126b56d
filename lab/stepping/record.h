/* Writes a stage's history. After each move it records who holds the lock, and who is a stale
 * holder: a request that has lost the lock and does not know. */
#pragma once

#include "lab/stepping/stage.h"

/* `phase` is the one that the request was parked before. */
void record_step(stage *stage, int request, const char *phase);
/* Looks for renewals and ended leases. The run is invalid if a lease ended for a request that is
 * not in `expected`. */
void record_time_passing(stage *stage, request_set expected);
/* Call after a server has stopped or restarted. Records the fault, and the locks and payments that
 * were lost with it. */
void record_outage(stage *stage, const char *text);
__attribute__((format(printf, 3, 4))) void record_fault(stage *stage, int request,
                                                        const char *format, ...);
