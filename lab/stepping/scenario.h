/* A scenario is a budget and a list of moves, written as text. docs/scenarios.md has the format. */
#pragma once

#include "lab/options.h"

#include <stdio.h>

enum { MAX_REQUESTS = 3, MAX_MOVES = 256, NOBODY = -1, MOVE_TEXT_SIZE = 48, NAME_SIZE = 64 };

#define REQUEST_NAME(request) ((char)('A' + (request)))

typedef enum { TO_THE_END, TO_READ, TO_WRITE, TO_RELEASE, TO_LAST_RELEASE } stop;

/* From CUT on they strike a server, and name no request. */
typedef enum {
    STEP,
    RUN,
    ALTERNATE,
    EXPIRE,
    OUTLAST,
    FREEZE,
    THAW,
    KILL,
    CUT,
    FAILOVER,
    DOWN,
    RESTART
} verb;

typedef struct {
    verb verb;
    int request;
    int other;      /* ALTERNATE */
    stop stop;      /* RUN */
    int64_t leases; /* OUTLAST */
    int64_t server; /* DOWN, RESTART: one of Redlock's, from 1. */
} move;

typedef struct scenario {
    char name[NAME_SIZE];
    char about[MESSAGE_SIZE];
    int64_t budget, jine, min_replicas;
    int requests;
    bool one_node;
    bool lost_reply; /* A's client never hears, and B is its retry. */
    bool keyed;      /* Each claim has an Idempotency-Key. */
    move moves[MAX_MOVES];
    size_t move_count;
} scenario;

/* A budget of 100, claims of 100, and no moves. */
void scenario_init(scenario *scenario, const char *name, int requests);
/* On failure, `error` starts with the line's number. */
bool scenario_parse(const char *name, const char *text, scenario *scenario,
                    char error[MESSAGE_SIZE]);
void scenario_write(const scenario *scenario, FILE *file);

bool scenario_has(const scenario *scenario, verb verb);
/* The request whose claim this one makes: its own, unless it is a retry. */
int scenario_claimant(const scenario *scenario, int request);

/* As it is written in a file. Lives until the end of the enclosing block. */
#define MOVE_TEXT(move) move_text((char[MOVE_TEXT_SIZE]){0}, move)
const char *move_text(char text[MOVE_TEXT_SIZE], const move *move);
