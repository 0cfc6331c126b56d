/* What all of one process's locks share. */
#pragma once

#include "clients/redis/client.h"
#include "common/random.h"
#include "common/wait_queue.h"
#include "lock/backend.h"
#include "lock/meter.h"
#include "lock/notifier.h"
#include "lock/renewer.h"

struct dlock_client {
    redis_client *redis;          /* NULL if the options name none. */
    void *servers[BACKEND_COUNT]; /* NULL for those that the options do not name. */
    int64_t timeout_ms, lease_ms;
    bool renews;
    char id[UUID_STR_LEN];
    atomic_int_fast64_t owner_count;
    wait_queues local_locks, waiters;
    renewer renewer;
    notifier notifier;
    pid_t process;             /* That opened it. */
    atomic_int_fast64_t users; /* Owners and acquires of the public API that have not ended. */
    meter meter;               /* For callers that bring none. */
};

/* `error` starts with the name of the option that is wrong. */
dlock_client *client_open(const dlock_client_options *options, char error[MESSAGE_SIZE]);
/* Release every hold first. */
void client_close(dlock_client *client);
