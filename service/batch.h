/* Batching: one claim takes the lock, and pays those that queued behind it in this process too. */
#pragma once

#include "service/claim.h"

/* Other processes get their turn after this many claims, or this much of their work. */
enum { MAX_MEMBERS = 64, MAX_BATCH_WORK_MS = 50 };

typedef struct {
    waiter waiter;
    claim *claim;
    bool taken;
    outcome outcome;
} member;

typedef struct {
    claim whole; /* The members' sum, which goes through the flow as any claim does. */
    member *members[MAX_MEMBERS];
    size_t count;
    int64_t members_work_ms;
    bool writes;
} batch;

/* Runs the claim through the flow, alone or in a batch, as its variant says. */
outcome serve(claim *claim);

/* For the debit, once the lock is held: takes in the claims that have queued by now. */
void batch_close(batch *batch);

extern const debit debit_batch;
