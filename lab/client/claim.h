/* Writes a claim for the service, and classifies its answer. */
#pragma once

#include "lab/client/http.h"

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
answer claim_answer(const http_call *claim);

/* Makes up the name of an account that nobody else uses. */
void claim_new_kmcode(char kmcode[KMCODE_SIZE]);

/* A claim's JSON, as text that lives until the end of the enclosing block. */
#define CLAIM_BODY(kmcode, jine) claim_body((char[BODY_SIZE]){0}, kmcode, jine)
const char *claim_body(char body[BODY_SIZE], const char *kmcode, int64_t jine);
