#include "clients/redis/delivery.h"

#include "clients/redis/cluster.h"

#include <stdlib.h>

enum { MAX_REDIRECTS = 5, MAX_PAUSE_MS = 50 };

/* What a server says while it is becoming a master, or ceasing to be one, or a slot is moving. */
static const char *const NOT_NOW[] = {"TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "READONLY",
                                      "LOADING",  "MOVED ",      "ASK "};

typedef struct {
    redis_server *server;
    bool asking, in_full;
} attempt;

static void send_once(redis_client *client, const attempt *attempt, operation *op, const call *call)
{
    packet packet = {0};
    if (attempt->asking)
        packet_add(&packet, ARGV("ASKING"));
    call_pack(call, attempt->in_full, &packet);
    /* Elsewhere a command may be redirected, retried or confirmed, and its rider would not wait. */
    if (client->url.topology == URL_SINGLE && client->settings.min_replicas == 0)
        rider_add(&client->proven, op, call, &packet);
    server_exchange(attempt->server, op, &packet);
    free(packet.bytes);
    if (op->failure == FAILURE_NONE && op->reply->type == REDIS_REPLY_ERROR)
        OPERATION_FAIL(op, FAILURE_REFUSED, "Redis at %s refused: %s",
                       ADDRESS_TEXT(&attempt->server->address), op->reply->str);
    rider_learn(&client->proven, op, call);
}

static bool follow_redirect(redis_client *client, operation *op, attempt *attempt)
{
    attempt->asking = redis_refused_with(op, "ASK ");
    if (!attempt->asking && !redis_refused_with(op, "MOVED "))
        return false;
    if (client->url.topology != URL_CLUSTER)
        return FAIL(op->error, "Redis at %s is part of a Cluster (%s): use redis+cluster://",
                    ADDRESS_TEXT(&attempt->server->address), op->reply->str);
    int slot;
    net_address address;
    if (!cluster_read_redirect(op->reply->str, &attempt->server->address, &slot, &address))
        return false;
    attempt->server = topology_server(client->topology, &address);
    if (!attempt->asking) {
        topology_assign(client->topology, slot, slot, attempt->server);
        topology_doubt(client->topology); /* Slots seldom move alone. */
    }
    return attempt->server != NULL;
}

static void send_where_it_belongs(redis_client *client, operation *op, const call *call)
{
    attempt attempt = {.server = topology_route(client->topology, call->key)};
    if (attempt.server == NULL) {
        op->failure = FAILURE_NOT_SENT;
        topology_explain(client->topology, op->error);
        return;
    }
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        op->error[0] = '\0';
        send_once(client, &attempt, op, call);
        if (redis_refused_with(op, "NOSCRIPT"))
            attempt.in_full = true;
        else if (!follow_redirect(client, op, &attempt))
            return;
    }
}

static bool may_work_soon(const operation *op)
{
    for (size_t i = 0; i < COUNT(NOT_NOW); i++) {
        if (redis_refused_with(op, NOT_NOW[i]))
            return true;
    }
    return op->failure == FAILURE_NOT_SENT;
}

void deliver(redis_client *client, operation *op, const call *call)
{
    /* The renewal thread has other locks to serve, and comes back by itself. */
    int64_t deadline_ms =
        op->phase == PHASE_RENEW ? 0 : op->step_began_ms + server_timeout_ms(&client->settings, op);
    for (int64_t pause_ms = 1;; pause_ms = min(2 * pause_ms, MAX_PAUSE_MS)) {
        send_where_it_belongs(client, op, call);
        if (op->failure == FAILURE_NONE || client->url.topology == URL_SINGLE)
            return;
        bool again = may_work_soon(op);
        if (again || op->failure == FAILURE_UNKNOWN)
            topology_doubt(client->topology);
        if (!again || clock_ms() + pause_ms >= deadline_ms)
            return;
        clock_sleep_ms(pause_ms);
        op->step_began_ms = clock_ms(); /* A lease counts from the try that got it. */
    }
}
