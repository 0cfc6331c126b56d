/* Many clients that claim from one account, each until it is told that the budget is spent. */
#pragma once

#include "lab/client.h"
#include "lab/options.h"

enum { CLAIM_JINE = 100, BUDGET = 5000 };

typedef struct {
    int64_t answers[ANSWER_COUNT];
    double rps, p50_ms, p99_ms;
    char odd_reply[MESSAGE_SIZE]; /* The first that was none of the article's sentences. */
} tally;

typedef enum {
    CROWD_SPENT_IT, /* Every client was refused, and then again. */
    CROWD_STUCK,    /* Nobody got anywhere, and neither did one claim by itself. */
    CROWD_OUT_OF_TIME,
} crowd_ending;

typedef struct crowd crowd;

/* The clients take the URLs in turn. The list must outlive the crowd. */
crowd *crowd_open(const list *urls, const char *kmcode, size_t clients);
/* Claims for so long. Claims in flight stay in flight. */
void crowd_run_for(crowd *crowd, int64_t duration_ms);
crowd_ending crowd_run_to_the_end(crowd *crowd, int64_t stuck_after_ms);
/* Counts a claim that was sent by someone else. */
void crowd_count(crowd *crowd, const http_call *claim);
tally crowd_close(crowd *crowd);
