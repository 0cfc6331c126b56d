/* A connection that many threads share. Whoever finds it idle sends everything that is queued in
 * one write, reads the replies, sends the next batch, and leaves one of that batch to read. */
#pragma once

#include "clients/redis/connection.h"
#include "common/operation.h"

typedef struct pipeline {
    pthread_mutex_t mutex;
    struct exchange *queue;
    bool in_use;
    connection connection;
    int min_replicas;
} pipeline;

/* With `min_replicas`, each batch ends in one WAIT, which sets its callers' `unconfirmed`. */
void pipeline_init(pipeline *pipeline, const net_address *address, const redis_login *login,
                   int min_replicas);
void pipeline_close(pipeline *pipeline);

/* Sends the packet's commands back to back. Leaves in `caller` their first error reply, else
 * their last reply, else a failure. Takes `timeout_ms` at most in the queue, and again once sent.
 */
void pipeline_exchange(pipeline *pipeline, operation *op, const packet *packet, int64_t timeout_ms);
