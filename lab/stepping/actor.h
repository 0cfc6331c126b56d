/* One claim on a stage. Its node pauses it before each step, until the lab lets it go on. */
#pragma once

#include "lab/client/claim.h"
#include "lab/processes/process.h"

typedef enum {
    ACTOR_PAUSED,  /* Paused before its next step. */
    ACTOR_BLOCKED, /* Parked, after finding the lock taken. */
    ACTOR_ANSWERED,
    ACTOR_GONE, /* Its node was killed, or it was abandoned. */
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
/* Fetches the new events of its trace, such as renewals. */
void actor_poll(actor *actor);
/* The next event of its trace that has not been taken yet, or NULL. */
const cJSON *actor_take_event(actor *actor);

bool actor_is_live(const actor *actor);
bool actor_is_before(const actor *actor, const char *phase);
void actor_abandon(actor *actor);
/* Marks the actor as gone. Call it after killing its node. */
void actor_on_node_killed(actor *actor);
void actor_close(actor *actor);
