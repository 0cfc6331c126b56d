#include "clients/redis/topology.h"

#include "clients/redis/cluster.h"
#include "clients/redis/sentinel.h"
#include "common/collections.h"

enum {
    /* A master that was replaced may go on answering, so only asking again reveals a failover. */
    ASK_EVERY_MS = 1000,
    MIN_PAUSE_MS = 50,
    MAX_ASK_MS = 1000,
};

struct topology {
    const redis_settings *settings;
    const redis_url *url;

    pthread_mutex_t mutex; /* Guards the next two. */
    redis_server *servers;
    char why_unknown[MESSAGE_SIZE];

    pthread_t thread;
    bool has_thread;
    atomic_bool closing;
    event refresh_wanted, closed;

    _Atomic(redis_server *) slots[];
};

redis_server *topology_server(topology *topology, const net_address *address)
{
    pthread_mutex_lock(&topology->mutex);
    redis_server *server = topology->servers;
    while (server != NULL && (server->address.port != address->port ||
                              strcmp(server->address.host, address->host) != 0))
        server = server->next;
    if (server == NULL && (server = redis_server_open(address, topology->settings)) != NULL)
        LL_APPEND(topology->servers, server);
    pthread_mutex_unlock(&topology->mutex);
    return server;
}

void topology_assign(topology *topology, int first_slot, int last_slot, redis_server *server)
{
    redis_server *woken = NULL;
    for (int slot = first_slot; slot <= last_slot && server != NULL; slot++) {
        redis_server *before = atomic_exchange(&topology->slots[slot], server);
        if (before != NULL && before != server && before != woken) {
            subscriber_wake_all(before->subscriber); /* They must subscribe on the new server. */
            woken = before;
        }
    }
}

const redis_settings *topology_settings(const topology *topology)
{
    return topology->settings;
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

void topology_refresh(topology *topology)
{
    event_signal(&topology->refresh_wanted);
}

/* With Sentinel, one of the Sentinels in the URL. With Cluster, any node that is known. */
static const net_address *server_to_ask(topology *topology, size_t turn)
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

/* Replicas are remembered too, as more servers to ask when a master is gone. */
static void add_cluster_range(const cluster_range *range, void *context)
{
    redis_server *server = topology_server(context, &range->address);
    if (range->is_master)
        topology_assign(context, range->first_slot, range->last_slot, server);
}

static bool ask(topology *topology, const net_address *asked, char *error)
{
    int64_t timeout_ms = min(topology->settings->timeout_ms, MAX_ASK_MS);
    if (topology->url->topology == URL_CLUSTER)
        return cluster_ask_slots(topology->url, asked, timeout_ms, add_cluster_range, topology,
                                 error);
    net_address master;
    if (!sentinel_ask_master(topology->url, asked, timeout_ms, &master, error))
        return false;
    topology_assign(topology, 0, 0, topology_server(topology, &master));
    return true;
}

/* It asks the same server until something fails. If it took turns between two servers that
 * disagree, the route would switch back and forth. */
static void *keep_up_to_date(void *argument)
{
    topology *topology = argument;
    for (size_t turn = 0; !topology->closing;) {
        char error[MESSAGE_SIZE] = "the slot has no owner";
        bool answered = ask(topology, server_to_ask(topology, turn), error);
        pthread_mutex_lock(&topology->mutex);
        memcpy(topology->why_unknown, error, MESSAGE_SIZE);
        pthread_mutex_unlock(&topology->mutex);

        event_wait(&topology->closed, clock_ms() + MIN_PAUSE_MS);
        bool call_failed = event_wait(&topology->refresh_wanted, clock_ms() + ASK_EVERY_MS);
        if (call_failed || !answered)
            turn++;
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
        return topology->has_thread = thread_start(&topology->thread, keep_up_to_date, topology);
    topology_assign(topology, 0, 0, topology->servers);
    return true;
}

topology *topology_open(const redis_settings *settings)
{
    const redis_url *url = &settings->url;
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
    event_signal(&topology->refresh_wanted);
    if (topology->has_thread)
        pthread_join(topology->thread, NULL);
    redis_server *each, *following;
    LL_FOREACH_SAFE (topology->servers, each, following)
        redis_server_close(each);
    pthread_mutex_destroy(&topology->mutex);
    free(topology);
}
