/* What the seam is asked to send, as bytes for Redis and as text for an observer. */
#pragma once

#include "clients/redis/client.h"

enum { STEP_TEXT_SIZE = 1024 };

typedef struct {
    const char *key;
    const string_list *commands; /* More than one is a transaction. */
    const redis_script *script;
    string_list keys, arguments;
} call;

/* A script goes by its hash, or `in_full` when the server does not know it. */
void call_pack(const call *call, bool in_full, packet *packet);
void call_describe(const call *call, char text[STEP_TEXT_SIZE]);
/* The caller's reply or failure, about as redis-cli shows it. */
void call_describe_result(const operation *op, char text[STEP_TEXT_SIZE]);
