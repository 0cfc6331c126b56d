/* One command on all of Redlock's servers, counted. To an observer it is one step. */
#pragma once

#include "lock/kind.h"
#include "lock/redlock/quorum.h"

typedef struct {
    int yes, no, majority;
    bool defeated; /* So many said no that the rest are no majority. */
    server_set reached;
    int64_t elapsed_ms;

    const dlock_hold *hold;
    operation *op;
    answers answers;
    bool by_script, taken_back;
    char step[STEP_TEXT_SIZE];
} vote;

/* Asks, and counts. False if the errand was abandoned; otherwise call vote_end.
 * A stalled server is spared the command, unless it is among the `owed`. */
bool vote_begin(vote *vote, const dlock_hold *hold, operation *op, const call *call,
                server_set owed);
/* Sends `undo` after the vote's command, and waits for the servers that answered that. */
void vote_take_back(vote *vote, const call *undo);
/* Returns `status`. If that is DLOCK_UNAVAILABLE, the caller is told why. */
dlock_status vote_end(vote *vote, dlock_status status);
