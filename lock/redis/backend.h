/* The back end for locks that live in one Redis, which may be behind Sentinel or a Cluster. */
#pragma once

#include "clients/redis/client.h"
#include "common/wait_queue.h"
#include "lock/kind.h"

/* What hold->servers points to. */
typedef struct {
    redis_client *client;
    wait_queues waiters; /* This process's waiters for each Redisson lock. */
} redis_backend;

/* Sends a call about the hold's lock. */
redis_result redis_backend_send(const dlock_hold *hold, operation *op, const redis_call *call);
/* For a call that took or kept the lock. DLOCK_OK, unless too few replicas confirmed it. */
dlock_status redis_backend_check_confirmed(operation *op, const redis_result *result);
