/* The money side of one process: its settings, its locks, and the store that has the budgets. */
#pragma once

#include "common/wait_queue.h"
#include "lock/client.h"
#include "service/outcome.h"

#define MAX_JINE INT64_C(999999999999)
/* A balance that is set by hand may be larger than any PUT. Lua counts exactly up to this. */
#define MAX_BALANCE INT64_C(999999999999999)

enum {
    MAX_KMCODE_BYTES = 128,
    MAX_KEY_CHARACTERS = 255,
    IDEMPOTENCY_KEY_SIZE = 4 * MAX_KEY_CHARACTERS + 1,
    ID_SIZE = 48,
    NODE_SIZE = 128,
};

typedef struct {
    dlock_client *locks;
    const struct store *store;
    void *connections; /* Private to the store. */
    int64_t wait_ms;   /* How long a claim waits for its lock, or starts again after conflicts. */
    int64_t work_ms;   /* What a claim's work should take. The lab may make one take longer. */
    wait_queues *batch_queues;
    char node[NODE_SIZE];
} service;
