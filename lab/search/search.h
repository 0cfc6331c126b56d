/* Tries the orders in which some requests can take their steps, with faults as more moves. */
#pragma once

#include "lab/search/options.h"

enum { MAX_SCHEDULE_LENGTH = 64 };

typedef enum {
    SEARCH_COMPLETE,
    SEARCH_HIT_SCHEDULE_LIMIT,
    SEARCH_HIT_LENGTH_LIMIT,
    SEARCH_HIT_TIME_LIMIT,
    SEARCH_CANCELLED,
    SEARCH_DIVERGED,
    SEARCH_UNCONFIRMED,
} search_ending;

/* Set the first group of fields. Several calls of search_run add to the same results. */
typedef struct {
    stage *stage;
    int64_t jine;
    bool tries_every_order; /* Also those that cannot differ. */
    bool prefers_a_fault;   /* A failure that needs the fault beats any that does not. */
    int64_t max_schedules, max_seconds; /* 0 seconds means no limit. */
    _Atomic int64_t *played;            /* Counts schedules for another thread. May be NULL. */
    const char *progress_label;         /* NULL for no progress line. */

    int64_t schedules, began_ms, progress_at_ms;
    search_ending ending;
    finding_set findings; /* Of all schedules. */
    bool renewal_was_held_back;
    /* The worst failure, and the shortest of those. Its severity is 0 while there is none. */
    struct {
        int severity;
        verdict verdict;
        bool needs_fault;
        scenario schedule;
    } worst;
} search;

/* Searches the space under each budget that cannot pay all of its requests. */
void search_run(search *search, const search_space *space);
/* Whether nothing worse can be found. */
bool search_has_overspent(const search *search);

/* Whether it is worth searching the schedules in which a waiter runs into its timeout. It is not,
 * if the waiter then only answers. `*waits_on` says that it had not given up yet when the lab did.
 */
bool search_waiter_acts_at_its_timeout(search *search, bool *waits_on);
/* Plays the worst failure again, and leaves it in the stage's history. If it does not fail alike,
 * the search forgets it, and is incomplete. */
bool search_confirm(search *search);

/* Why it is incomplete, as text that lives until the end of the enclosing block. "" if it is not.
 */
#define SEARCH_GAP(search) search_describe_gap((char[SENTENCE_SIZE]){0}, search)
const char *search_describe_gap(char text[SENTENCE_SIZE], const search *search);
cJSON *search_schedule_to_json(const scenario *schedule);
/* The moves, with commas between them. */
const char *search_format_schedule(char text[SENTENCE_SIZE], const scenario *schedule);
