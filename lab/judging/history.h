/* What happened on a stage, in order. Timelines and explanations are made from this alone. */
#pragma once

#include "lab/client/catalog.h"
#include "lab/judging/verdict.h"
#include "lab/scenarios/scenario.h"

enum { MAX_EVENTS = 512, SHORT_TEXT_SIZE = 160, NO_EVENT = -1 };

typedef enum {
    EVENT_STEP,
    EVENT_RENEWAL,
    EVENT_ANSWER,
    EVENT_FAULT,
    EVENT_EXPIRY,
    EVENT_OUTAGE,   /* The request's lock was lost when a server failed. */
    EVENT_DELETION, /* The request's lock was removed by another's step. */
} event_kind;

/* Bit N stands for request N. */
typedef unsigned request_set;
#define NO_REQUESTS 0U
#define REQUEST_BIT(request) (1U << (request))

typedef struct {
    event_kind kind;
    int request;
    int by; /* EVENT_DELETION */
    int64_t at_ms;
    char phase[16];
    char text[SHORT_TEXT_SIZE], reply[SHORT_TEXT_SIZE];
    char command[MESSAGE_SIZE]; /* In full. */

    /* The state after the event. */
    request_set holders;
    request_set stale_holders; /* They have lost the lock, and do not know. */
    request_set frozen, ended;
    bool lock_in_server;
    int64_t balance, paid;
} history_event;

typedef struct {
    const scenario *scenario;
    const variant_row *variant;
    history_event events[MAX_EVENTS];
    int count;

    int64_t short_lease_ms; /* 0 if no node had one. */
    int replays;            /* How often an invalid run had to be played again. */
    int64_t approved;       /* The money of the approvals that were sent. */
    bool paid_twice;        /* A claim and its retry were both paid. */
    verdict verdict;
    int wrong_at, cause_at;
    char why[2 * MESSAGE_SIZE];
} history;

/* Appends a blank event. */
history_event *history_add(history *history, event_kind kind, int request);
/* Adds a step or renewal from the service's trace. */
void history_add_traced(history *history, int request, const cJSON *traced);
/* Shortens a command for display: a UUID becomes "id-A", and a script shows only its name. */
void history_shorten_command(const history *history, const char *command, int request,
                             char text[SHORT_TEXT_SIZE]);

int64_t history_overspent(const history *history);
/* Fills in why, wrong_at and cause_at, from the events and the verdict. */
void history_explain(history *history);
cJSON *history_to_json(const history *history);
void history_print(const history *history);
