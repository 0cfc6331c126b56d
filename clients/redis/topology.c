#include "clients/redis/topology.h"

#include "clients/redis/cluster.h"
#include "clients/redis/sentinel.h"
#include "common/collections.h"

enum {
    ASK_EVERY_MS =
        1000, /* A master that was replaced may go on answering, so nothing else tells. */
    MIN_PAUSE_MS = 50,
    MAX_ASK_MS = 1000,
};

struct topology {
    const redis_url *url;
    const server_settings *settings;

    pthread_mutex_t mutex; /* Guards the next two. */
    redis_server *servers;
    char why_unknown[MESSAGE_SIZE];

    pthread_t thread;
    bool has_thread;
    atomic_bool closing;
    event doubted, closed;

    _Atomic(redis_server *) slots[];
};

redis_server *topology_server(topology *topology, const net_address *address)
{
    pthread_mutex_lock(&topology->mutex);
    redis_server *server = topology->servers;
    while (server != NULL && (server->address.port != address->port ||
                              strcmp(server->address.host, address->host) != 0))
        server = server->next;
    if (server == NULL && (server = server_open(address, topology->settings)) != NULL)
        LL_APPEND(topology->servers, server);
    pthread_mutex_unlock(&topology->mutex);
    return server;
}

void topology_assign(topology *topology, int first_slot, int last_slot, redis_server *server)
{
    redis_server *told = NULL;
    for (int slot = first_slot; slot <= last_slot && server != NULL; slot++) {
        redis_server *before = atomic_exchange(&topology->slots[slot], server);
        if (before != NULL && before != server && before != told)
            subscriber_ring_all((told = before)->subscriber); /* They listen in the wrong place. */
    }
}

redis_server *topology_route(topology *topology, const char *key)
{
    return topology
        ->slots[topology->url->topology == URL_CLUSTER && key != NULL ? cluster_slot(key) : 0];
}

void topology_explain(topology *topology, char error[MESSAGE_SIZE])
{
    pthread_mutex_lock(&topology->mutex);
    EXPLAIN(error, "no Redis master is known: %s", topology->why_unknown);
    pthread_mutex_unlock(&topology->mutex);
}

void topology_doubt(topology *topology)
{
    event_signal(&topology->doubted);
}

/* Sentinels are those in the URL. Cluster nodes are all that have been heard of. */
static const net_address *informant(topology *topology, size_t turn)
{
    if (topology->url->topology == URL_SENTINEL)
        return &topology->url->hosts[turn % topology->url->host_count];
    pthread_mutex_lock(&topology->mutex);
    redis_server *server;
    size_t count;
    LL_COUNT(topology->servers, server, count);
    for (server = topology->servers; count > 0 && turn % count > 0; turn--)
        server = server->next;
    pthread_mutex_unlock(&topology->mutex);
    return &server->address;
}

static bool ask(topology *topology, size_t turn)
{
    char error[MESSAGE_SIZE] = "the slot has no owner";
    bool told = (topology->url->topology == URL_SENTINEL ? sentinel_discover : cluster_discover)(
        topology, topology->url, informant(topology, turn),
        min(topology->settings->timeout_ms, MAX_ASK_MS), error);
    pthread_mutex_lock(&topology->mutex);
    memcpy(topology->why_unknown, error, MESSAGE_SIZE);
    pthread_mutex_unlock(&topology->mutex);
    return told;
}

/* It stays with one informant until it has a reason to doubt, lest two views take turns. */
static void *keep_asking(void *argument)
{
    topology *topology = argument;
    for (size_t turn = 0; !topology->closing;) {
        bool told = ask(topology, turn);
        event_wait(&topology->closed, clock_ms() + MIN_PAUSE_MS);
        bool doubted = event_wait(&topology->doubted, clock_ms() + ASK_EVERY_MS);
        turn += doubted || !told;
    }
    return NULL;
}

static bool start(topology *topology)
{
    const redis_url *url = topology->url;
    for (size_t i = 0; i < url->host_count && url->topology != URL_SENTINEL; i++) {
        if (topology_server(topology, &url->hosts[i]) == NULL)
            return false;
    }
    if (url->topology != URL_SINGLE)
        return topology->has_thread = thread_start(&topology->thread, keep_asking, topology);
    topology_assign(topology, 0, 0, topology->servers);
    return true;
}

topology *topology_open(const redis_url *url, const server_settings *settings)
{
    size_t slot_count = url->topology == URL_CLUSTER ? CLUSTER_SLOT_COUNT : 1;
    topology *topology = calloc(1, sizeof *topology + slot_count * sizeof topology->slots[0]);
    if (topology == NULL)
        return NULL;
    topology->url = url;
    topology->settings = settings;
    EXPLAIN(topology->why_unknown, "no server has answered yet");
    pthread_mutex_init(&topology->mutex, NULL);
    if (start(topology))
        return topology;
    topology_close(topology);
    return NULL;
}

void topology_close(topology *topology)
{
    topology->closing = true;
    event_signal(&topology->closed);
    event_signal(&topology->doubted);
    if (topology->has_thread)
        pthread_join(topology->thread, NULL);
    redis_server *each, *following;
    LL_FOREACH_SAFE (topology->servers, each, following)
        server_close(each);
    pthread_mutex_destroy(&topology->mutex);
    free(topology);
}
