#include "lock/client.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_MS = 2000 };

static bool open_redis(dlock_client *client, const dlock_client_options *options, char *error)
{
    if (options->redis == NULL)
        return true;
    char why[MESSAGE_SIZE];
    client->redis = redis_open(&(redis_options){.url = options->redis,
                                                .timeout_ms = client->timeout_ms,
                                                .min_replicas = options->min_replicas},
                               why);
    return client->redis != NULL || FAIL(error, "redis: %s", why);
}

static bool open_backend(dlock_client *client, backend_id id, const char *address, char *error)
{
    if (address == NULL)
        return true;
    char why[MESSAGE_SIZE] = "this build lacks it. Install libzookeeper-mt-dev, and build again";
    const backend *backend = backend_find(id);
    client->servers[id] = backend != NULL ? backend->open(address, client, why) : NULL;
    return client->servers[id] != NULL || FAIL(error, "%s: %s", BACKEND_NAMES[id], why);
}

dlock_client *client_open(const dlock_client_options *options, char error[MESSAGE_SIZE])
{
    dlock_client *client = calloc(1, sizeof *client);
    if (client == NULL) {
        EXPLAIN(error, "out of memory");
        return NULL;
    }
    client->timeout_ms = options->timeout_ms > 0 ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
    client->lease_ms = options->lease_ms;
    client->renews = !options->no_renewal;
    client->process = getpid();
    random_uuid(client->id);
    wait_queues_init(&client->local_locks);
    wait_queues_init(&client->waiters);
    renewer_init(&client->renewer);
    notifier_init(&client->notifier);

    if (open_redis(client, options, error) &&
        open_backend(client, BACKEND_REDLOCK, options->redlock, error) &&
        open_backend(client, BACKEND_ZOOKEEPER, options->zookeeper, error))
        return client;
    client_close(client);
    return NULL;
}

void client_close(dlock_client *client)
{
    notifier_close(&client->notifier);
    renewer_close(&client->renewer);
    for (backend_id id = 0; id < BACKEND_COUNT; id++) {
        if (client->servers[id] != NULL)
            backend_find(id)->close(client->servers[id]);
    }
    redis_close(client->redis);
    wait_queues_close(&client->local_locks);
    wait_queues_close(&client->waiters);
    free(client);
}
