#include "clients/redis/server.h"

#include <stdlib.h>

enum { RENEWAL_REST_MS = 50 };

redis_server *server_open(const net_address *address, const server_settings *settings)
{
    redis_server *server = calloc(1, sizeof *server);
    if (server == NULL)
        return NULL;
    server->address = *address;
    server->settings = settings;
    server->subscriber = subscriber_open(&server->address, settings->login, settings->timeout_ms,
                                         settings->sharded_channels);
    if (server->subscriber == NULL) {
        free(server);
        return NULL;
    }
    pipeline_init(&server->requests, &server->address, settings->login, 0);
    pipeline_init(&server->confirmed, &server->address, settings->login, settings->min_replicas);
    pipeline_init(&server->renewals, &server->address, settings->login, settings->min_replicas);
    return server;
}

void server_close(redis_server *server)
{
    subscriber_close(server->subscriber);
    pipeline_close(&server->requests);
    pipeline_close(&server->confirmed);
    pipeline_close(&server->renewals);
    free(server);
}

int64_t server_timeout_ms(const server_settings *settings, const operation *op)
{
    return min(settings->timeout_ms, op->timeout_ms > 0 ? op->timeout_ms : NEVER);
}

/* One thread renews on every server. After one has kept it waiting, the others get their turn. */
static void renew(redis_server *server, operation *op, const packet *packet, int64_t timeout_ms)
{
    int64_t began_ms = clock_ms();
    if (began_ms < server->renewals_resume_at_ms) {
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "Redis at %s is not keeping up",
                       ADDRESS_TEXT(&server->address));
        return;
    }
    pipeline_exchange(&server->renewals, op, packet, timeout_ms);
    if ((op->failure != FAILURE_NONE || op->unconfirmed) &&
        clock_ms() - began_ms >= RENEWAL_REST_MS)
        server->renewals_resume_at_ms = clock_ms() + RENEWAL_REST_MS;
}

void server_exchange(redis_server *server, operation *op, const packet *packet)
{
    int64_t timeout_ms = server_timeout_ms(server->settings, op);
    bool matters = op->phase == PHASE_ACQUIRE || op->phase == PHASE_WRITE ||
                   (op->phase == PHASE_READ && op->confirms_reads);
    if (op->phase == PHASE_RENEW)
        renew(server, op, packet, timeout_ms);
    else
        pipeline_exchange(matters && server->settings->min_replicas > 0 ? &server->confirmed
                                                                        : &server->requests,
                          op, packet, timeout_ms);
}
