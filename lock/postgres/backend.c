/* The back end for advisory locks. Its hold->servers is a pool of connections. */
#include "lock/backend.h"

#include "clients/postgres/pool.h"
#include "lock/postgres/inspection.h"

/* One process needs two connections for a lock: the holder's, and that of its first waiter. */
enum { DEFAULT_CONNECTIONS = 16, CONNECTIONS_PER_LOCK = 2 };

/* A wait for a lock may be long. The last setting ends it when the waiter has disconnected. */
static bool set_up(pg_connection *connection, operation *op, void *context)
{
    (void)context;
    return pg_execute_sql(connection, op,
                          "SET statement_timeout = 0; SET client_connection_check_interval = 250");
}

static dlock_status open_backend(const backend_settings *settings, void **servers,
                                 char error[MESSAGE_SIZE])
{
    if (!pg_check_address(settings->address, error))
        return DLOCK_INVALID;
    int64_t size = settings->max_connections > 0 ? settings->max_connections : DEFAULT_CONNECTIONS;
    *servers = pg_pool_open(&(pg_pool_options){
        .address = settings->address,
        .timeout_ms = settings->timeout_ms,
        .size = size,
        .group_size = size > CONNECTIONS_PER_LOCK ? CONNECTIONS_PER_LOCK : 1,
        .set_up = set_up,
    });
    return *servers != NULL ? DLOCK_OK : BACKEND_NO_RESOURCES(error);
}

static void close_backend(void *servers)
{
    pg_pool_close(servers);
}

const backend_driver postgres_driver = {.open = open_backend,
                                        .close = close_backend,
                                        .inspect = postgres_inspect_lock,
                                        .break_lock = postgres_break_lock};
