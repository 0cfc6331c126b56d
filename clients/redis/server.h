/* The connections that a client keeps to one Redis process. None is made until it is needed. */
#pragma once

#include "clients/redis/pipeline.h"
#include "clients/redis/subscriber.h"

typedef struct {
    const redis_login *login;
    int64_t timeout_ms;
    int min_replicas;
    bool sharded_channels; /* As in a Cluster. */
} server_settings;

typedef struct redis_server {
    net_address address;
    const server_settings *settings;
    pipeline requests;
    pipeline confirmed; /* Apart, because WAIT blocks its connection. */
    pipeline renewals;  /* Apart, so that a renewal never queues behind a stalled request. */
    atomic_int_fast64_t renewals_resume_at_ms;
    subscriber *subscriber;
    struct redis_server *next;
} redis_server;

/* The settings must outlive the server. */
redis_server *server_open(const net_address *address, const server_settings *settings);
void server_close(redis_server *server);

/* How long one of the caller's commands may take. */
int64_t server_timeout_ms(const server_settings *settings, const operation *op);

/* Like pipeline_exchange, on the connection that suits the caller. */
void server_exchange(redis_server *server, operation *op, const packet *packet);
