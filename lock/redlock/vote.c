#include "lock/redlock/vote.h"

enum { MAX_PATIENCE_MS = 500 };

/* For a majority. A lock that took longer would have too little of its lease left. */
static int64_t timeout_ms(const vote *vote)
{
    int64_t most_ms = min(vote->hold->client->timeout_ms, vote->hold->lease_ms / 2 + 1);
    return vote->op->timeout_ms > 0 ? min(most_ms, vote->op->timeout_ms) : most_ms;
}

/* For the rest. It ends before the first renewal is due. */
static int64_t patience_ms(const vote *vote)
{
    return min(timeout_ms(vote), min(vote->hold->lease_ms / 4 + 1, MAX_PATIENCE_MS));
}

bool vote_begin(vote *vote, const dlock_hold *hold, operation *op, const call *call,
                server_set owed)
{
    int size = quorum_size(hold->servers);
    memset(vote, 0, sizeof *vote);
    vote->majority = size / 2 + 1;
    vote->hold = hold;
    vote->op = op;
    vote->by_script = call->script != NULL;
    if (op->observer != NULL)
        call_describe(call, vote->step);
    if (!operation_begin_step(op, vote->step))
        return false;

    quorum_ask(hold->servers,
               &(question){.call = call,
                           .awaited = ~0U,
                           .patience_ms = patience_ms(vote),
                           .needed = vote->majority,
                           .timeout_ms = timeout_ms(vote),
                           .owed = owed},
               &vote->answers);
    for (int i = 0; i < size; i++) {
        vote->yes += vote->answers.each[i] == ANSWER_YES;
        vote->no += vote->answers.each[i] == ANSWER_NO;
    }
    vote->defeated = size - vote->no < vote->majority;
    vote->reached = vote->answers.reached;
    vote->elapsed_ms = clock_ms() - op->step_began_ms;
    return true;
}

void vote_take_back(vote *vote, const call *undo)
{
    question question = {.call = undo,
                         .patience_ms = patience_ms(vote),
                         .timeout_ms = patience_ms(vote),
                         .owed = vote->reached};
    for (int i = 0; i < quorum_size(vote->hold->servers); i++) {
        if (vote->answers.each[i] == ANSWER_YES || vote->answers.each[i] == ANSWER_NO)
            question.awaited |= 1U << i;
    }
    answers unheeded; /* A key that this misses expires. */
    quorum_ask(vote->hold->servers, &question, &unheeded);
    vote->taken_back = true;
}

static void explain(const vote *vote)
{
    /* What was taken back leaves the renewal thread nothing to clean up. */
    failure failure = vote->taken_back ? FAILURE_NOT_SENT : FAILURE_UNKNOWN;
    if (vote->yes >= vote->majority)
        OPERATION_FAIL(vote->op, failure,
                       "a lease of %s ms is too short: the Redlock servers took %s ms, "
                       "and %s ms are kept for clock drift",
                       DECIMAL(vote->hold->lease_ms), DECIMAL(vote->elapsed_ms),
                       DECIMAL(vote->hold->drift_ms));
    else
        OPERATION_FAIL(vote->op, failure, "no majority of the %d Redlock servers: %s",
                       quorum_size(vote->hold->servers), vote->answers.cause);
}

static void tell_observer(const vote *vote)
{
    const char *const names[] = {
        [ANSWER_YES] = vote->by_script ? "1" : "OK",
        [ANSWER_NO] = vote->by_script ? "0" : "(nil)",
        [ANSWER_SILENT] = "silent",
        [ANSWER_DOWN] = "down",
        [ANSWER_ERROR] = "(error)",
    };
    int size = quorum_size(vote->hold->servers);
    char reply[STEP_TEXT_SIZE] = "";
    text_append(reply, sizeof reply, "%d of %d:", vote->yes, size);
    for (int i = 0; i < size; i++)
        text_append(reply, sizeof reply, " %s", names[vote->answers.each[i]]);
    if (vote->taken_back && vote->no < size)
        text_append(reply, sizeof reply, "; taken back");
    operation_end_step(vote->op, vote->step, reply);
}

dlock_status vote_end(vote *vote, dlock_status status)
{
    vote->op->failure = FAILURE_NONE;
    vote->op->unconfirmed = false;
    if (status == DLOCK_UNAVAILABLE)
        explain(vote);
    if (vote->op->observer != NULL)
        tell_observer(vote);
    return status;
}
