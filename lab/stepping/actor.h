/* One claim on a stage, which moves only when it is told to. */
#pragma once

#include "lab/client.h"
#include "lab/processes/process.h"

typedef enum {
    PARKED,
    BLOCKED, /* Parked, after finding the lock taken. */
    ANSWERED,
    GONE, /* Its node was killed, or it was abandoned. */
} actor_state;

typedef struct {
    const process *node;
    actor_state state;
    char next_phase[16], next_step[MESSAGE_SIZE]; /* Empty once it has ended. */
    char code[32];                                /* Of its answer. */

    http_call claim, control;
    char trace[32];
    int events_taken;
} actor;

/* On return it is parked before its first step. `key` may be NULL. */
void actor_start(actor *actor, const process *node, const char *body, const char *key);
void actor_step(actor *actor);
/* Asks its node for news, such as renewals. */
void actor_look(actor *actor);
/* The next event of its trace that has not been taken yet, or NULL. */
const cJSON *actor_take_event(actor *actor);

bool actor_is_live(const actor *actor);
bool actor_is_before(const actor *actor, const char *phase);
void actor_abandon(actor *actor);
/* For when its node has been killed. */
void actor_mourn(actor *actor);
void actor_close(actor *actor);
