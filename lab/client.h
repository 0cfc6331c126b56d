/* The service's API, as the lab speaks it. */
#pragma once

#include "lab/http.h"

enum { KMCODE_SIZE = 48, BODY_SIZE = 256 };

typedef enum {
    ANSWER_APPROVED,
    ANSWER_INSUFFICIENT,
    ANSWER_NO_BUDGET,
    ANSWER_BUSY,
    ANSWER_NOT_PAID, /* Any other refusal. */
    ANSWER_UNKNOWN,  /* It may have been paid. */
    ANSWER_COUNT,
} answer;

/* Reads our JSON as well as the article's bare sentences. */
answer answer_of(const http_call *claim);

/* An account that nobody else uses. */
void fresh_kmcode(char kmcode[KMCODE_SIZE]);

/* Lives until the end of the enclosing block. */
#define CLAIM_BODY(kmcode, jine) claim_body((char[BODY_SIZE]){0}, kmcode, jine)
const char *claim_body(char body[BODY_SIZE], const char *kmcode, int64_t jine);

/* These fail the rig unless the node answers with 200, and return what it said. */
const cJSON *node_ask(http_call *call, const char *method, const char *url, const char *body);
const cJSON *node_put_budget(http_call *call, const char *node_url, const char *kmcode,
                             int64_t granted);
