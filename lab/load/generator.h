/* The load generator: many clients that claim from one account, each until it is told that the
 * budget is spent. */
#pragma once

#include "lab/client/claim.h"
#include "lab/options.h"

enum { CLAIM_JINE = 100, LOAD_BUDGET = 5000 };

typedef struct {
    int64_t answers[ANSWER_COUNT];
    double rps, p50_ms, p99_ms;
    char unexpected_reply[MESSAGE_SIZE]; /* The first reply that was none of the article's. */
} tally;

typedef enum {
    GENERATOR_BUDGET_SPENT, /* Every client was refused in a round that paid nothing. */
    GENERATOR_STUCK,        /* Every claim was told "busy", even one that was sent alone. */
    GENERATOR_OUT_OF_TIME,
} generator_ending;

typedef struct generator generator;

/* The clients take the URLs in turn. The list must outlive the generator. */
generator *generator_open(const list *urls, const char *kmcode, size_t clients);
/* Sends claims for that long. It does not wait for the last answers. */
void generator_run_for(generator *generator, int64_t duration_ms);
generator_ending generator_run_to_the_end(generator *generator, int64_t stuck_after_ms);
/* Counts a claim that was sent by someone else. */
void generator_count(generator *generator, const http_call *claim);
tally generator_close(generator *generator);
