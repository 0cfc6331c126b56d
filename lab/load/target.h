/* Someone else's service: where its endpoint is, and how to set and read a budget there. */
#pragma once

#include "clients/redis/client.h"
#include "lab/load/generator.h"

enum { MAX_SHOWN_REPLY = 300 };

typedef struct {
    list urls;
    char url_texts[MAX_LISTED][URL_SIZE];
    char kmcode[KMCODE_SIZE];

    char budget_url[URL_SIZE];
    redis_client *redis; /* NULL if the budget is reached over HTTP. */
    http_call call;
} target;

/* Gives a fresh account a budget. On failure, these end the lab with an error message. */
target *target_open(const options *options);
int64_t target_balance(target *target);
void target_close(target *target);
