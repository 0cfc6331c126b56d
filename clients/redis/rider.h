/* A rider is a caller's next command, sent behind this one to save a round trip. Redis runs the
 * same commands in the same order, and the caller asks for each as usual. None rides under an
 * observer. */
#pragma once

#include "clients/redis/call.h"

enum { PROVEN_SCRIPT_SLOTS = 32 };

/* Scripts that the server has shown that it knows. Starts as all zeroes. */
typedef struct {
    _Atomic(const redis_script *) slots[PROVEN_SCRIPT_SLOTS];
} proven_scripts;

/* Adds the caller's next command, if it foresees one, to the packet that holds `call`. */
void rider_add(proven_scripts *proven, operation *op, const call *call, packet *packet);
/* After the packet's reply. */
void rider_learn(proven_scripts *proven, const operation *op, const call *call);

/* True if the call needs no sending: it was only rehearsed, or it rode and has its reply. */
bool rider_intercept(operation *op, const call *call);
