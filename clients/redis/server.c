#include "clients/redis/server.h"

#include <stdlib.h>

enum { SLOW_CALL_MS = 50, BACKGROUND_PAUSE_MS = 50, NO_REPLICAS = 0 };

redis_server *redis_server_open(const net_address *address, const redis_settings *settings)
{
    redis_server *server = calloc(1, sizeof *server);
    if (server == NULL)
        return NULL;
    const redis_login *login = &settings->url.login;
    server->address = *address;
    server->settings = settings;
    server->subscriber = subscriber_open(&server->address, login, settings->timeout_ms,
                                         settings->url.topology == URL_CLUSTER);
    if (server->subscriber == NULL) {
        free(server);
        return NULL;
    }
    server->survey = (connection){.address = &server->address, .login = login};
    /* The last two use WAIT, to have replicas confirm their calls. */
    pipeline_pool_init(&server->requests, &server->address, login, NO_REPLICAS);
    pipeline_pool_init(&server->confirmed, &server->address, login, settings->min_replicas);
    pipeline_init(&server->background, &server->address, login, settings->min_replicas);
    return server;
}

void redis_server_close(redis_server *server)
{
    subscriber_close(server->subscriber);
    pipeline_pool_close(&server->requests);
    pipeline_pool_close(&server->confirmed);
    pipeline_close(&server->background);
    connection_close(&server->survey);
    free(server);
}

/* Once one connection has found the new master, the others must leave the old one too. They may
 * never be refused, since a replica serves reads and subscriptions. */
static redis_result exchange_on(redis_server *server, pipeline *chosen, operation *op,
                                const packet *packet, int64_t timeout_ms)
{
    redis_result result = pipeline_exchange(chosen, op, packet, timeout_ms);
    if (!chosen->left_a_replica || !atomic_exchange(&chosen->left_a_replica, false))
        return result;
    pipeline_pool_reconnect(&server->requests, chosen);
    pipeline_pool_reconnect(&server->confirmed, chosen);
    if (chosen != &server->background)
        server->background.wants_reconnect = true;
    subscriber_reconnect(server->subscriber);
    return result;
}

/* A server that was slow and then failed is skipped for a moment, so that it can catch up. */
static redis_result exchange_in_background(redis_server *server, operation *op,
                                           const packet *packet, int64_t timeout_ms)
{
    int64_t began_ms = clock_ms();
    if (began_ms < server->background_resumes_at_ms) {
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "Redis at %s is not keeping up",
                       ADDRESS_TEXT(&server->address));
        return REDIS_NO_REPLY;
    }
    redis_result result = exchange_on(server, &server->background, op, packet, timeout_ms);
    bool failed = result.reply == NULL || result.unconfirmed;
    if (failed && clock_ms() - began_ms >= SLOW_CALL_MS)
        server->background_resumes_at_ms = clock_ms() + BACKGROUND_PAUSE_MS;
    return result;
}

redis_result redis_server_exchange(redis_server *server, operation *op, const packet *packet,
                                   bool confirm)
{
    int64_t timeout_ms = operation_timeout_ms(op, server->settings->timeout_ms);
    if (op->background)
        return exchange_in_background(server, op, packet, timeout_ms);
    bool waits = confirm && server->settings->min_replicas > 0;
    pipeline *chosen = pipeline_pool_choose(waits ? &server->confirmed : &server->requests);
    return exchange_on(server, chosen, op, packet, timeout_ms);
}
