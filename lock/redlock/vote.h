/* One command on all of Redlock's servers, with the answers counted. It is one step. */
#pragma once

#include "lock/kind.h"
#include "lock/redlock/quorum.h"

/* The hold->state of a Redlock. */
typedef struct {
    server_set reached; /* The servers that may have the key. */
} redlock_state;

typedef struct {
    int yes, no; /* A server that is down or silent counts as neither. */
    int servers, majority;
    int64_t elapsed_ms;

    /* Private to vote.c. */
    const dlock_hold *hold;
    operation *op;
    quorum_answers answers;
    bool cancelled, by_script, taken_back;
    char step[STEP_TEXT_SIZE];
} vote;

/* Each of these asks all servers about the hold's key, and counts. End it with vote_end. */

/* SET NX, with the hold's owner and lease. */
void vote_set_if_absent(vote *vote, dlock_hold *hold);
void vote_extend_if_mine(vote *vote, const dlock_hold *hold, operation *renewal);
void vote_delete_if_mine(vote *vote, dlock_hold *hold);

/* After vote_set_if_absent: deletes the key again, on every server that may have set it. */
void vote_take_back(vote *vote);
/* Returns `status`. For DLOCK_UNAVAILABLE, it also puts the reason into the operation. */
dlock_status vote_end(vote *vote, dlock_status status);
