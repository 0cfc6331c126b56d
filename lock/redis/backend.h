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

/* Whether a call may be sent again when it got no answer, and so may have run. */
typedef enum { NEVER_TWICE, HARMLESS_TWICE } repetition;
/* Sends a call that tries to take the lock. While the trouble is of a kind that passes, such as a
 * failover, it tries again until the operation's deadline. */
redis_result redis_backend_acquire(dlock_hold *hold, const redis_call *call, repetition repetition);
/* For a call that took or kept the lock. DLOCK_OK, unless too few replicas confirmed it. */
dlock_status redis_backend_check_confirmed(operation *op, const redis_result *result);
