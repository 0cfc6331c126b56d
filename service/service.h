/* The money side of one process: its settings, and its way to Redis and the locks. */
#pragma once

#include "lock/client.h"

#define MAX_JINE INT64_C(999999999999)
/* A balance set by hand may be larger than any PUT. Lua counts exactly up to here. */
#define MAX_BALANCE INT64_C(999999999999999)

enum {
    MAX_KMCODE_BYTES = 128,
    MAX_KEY_CHARACTERS = 255,
    IDEMPOTENCY_KEY_SIZE = 4 * MAX_KEY_CHARACTERS + 1,
    ID_SIZE = 48,
    NODE_SIZE = 128,
};

typedef enum {
    OUTCOME_OK,
    OUTCOME_REPLAYED,   /* Its Idempotency-Key has been paid already. */
    OUTCOME_KEY_REUSED, /* The same, but for another amount. */
    OUTCOME_NO_BUDGET,
    OUTCOME_INSUFFICIENT,
    OUTCOME_BUSY,
    OUTCOME_LOCK_LOST,
    OUTCOME_BAD_BALANCE,
    OUTCOME_UNAVAILABLE, /* Nothing was paid; the caller's error says why. */
    OUTCOME_UNKNOWN,     /* The write was sent, and not answered or not confirmed. */
    OUTCOME_COUNT,
} outcome;

extern const char *const OUTCOME_NAMES[OUTCOME_COUNT];

typedef struct {
    dlock_client *locks;
    redis_client *redis;
    dlock_options lock_options;
    wait_queues *batch_queues;
    char node[NODE_SIZE];
} service;
