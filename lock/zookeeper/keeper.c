/* The backend, and its thread. The keeper replaces a session that has ended. It also deletes the
 * nodes that nobody holds any more, which would block their queues for as long as the session
 * lasts. */
#include "lock/zookeeper/queue.h"
#include "lock/zookeeper/session.h"

#include "common/collections.h"

enum { DEFAULT_PORT = 2181, RETRY_MS = 100 };

void zk_remove_at(zk_servers *servers, zk_ticket *ticket, int64_t time_ms)
{
    ticket->wakeup = NULL;
    ticket->remove_at_ms = time_ms;
    if (time_ms < servers->keeper_wakes_at_ms) {
        servers->keeper_wakes_at_ms = time_ms;
        event_signal(&servers->keeper_wakeup);
    }
}

/* False if the node may still be there. */
static bool remove_node(zk_servers *servers, zk_ticket *ticket)
{
    zk_errand errand = {.servers = servers,
                        .session = ticket->session,
                        .deadline_ms = clock_ms() + servers->call_timeout_ms};
    int code = ticket->node[0] != '\0' ? ZOK : zk_find(&errand, ticket);
    if (code == ZOK)
        code = zk_call(&errand, ZK_DELETE, ZK_PATH(ticket->folder, ticket->node));
    else if (code == ZNONODE) /* The server keeps a container that has never had a child. */
        code = zk_call(&errand, ZK_DELETE, ticket->folder);
    return code != ZOPERATIONTIMEOUT && code != ZSYSTEMERROR;
}

/* Takes a ticket that is due off the list. If there is none, it sets the keeper's alarm. */
static zk_ticket *take_due_ticket(zk_servers *servers)
{
    int64_t now_ms = clock_ms();
    if (servers->keeper_wakes_at_ms <= now_ms)
        servers->keeper_wakes_at_ms = NEVER;
    for (zk_ticket *each = servers->tickets; each != NULL; each = each->next) {
        if (each->remove_at_ms <= now_ms) {
            DL_DELETE(servers->tickets, each);
            return each;
        }
        servers->keeper_wakes_at_ms = min(servers->keeper_wakes_at_ms, each->remove_at_ms);
    }
    return NULL;
}

static void *keep(void *argument)
{
    zk_servers *servers = argument;
    for (;;) {
        int64_t wake_at_ms = zk_keep_session(servers);
        pthread_mutex_lock(&servers->mutex);
        bool closing = servers->closing;
        zk_ticket *due = closing ? NULL : take_due_ticket(servers);
        wake_at_ms = min(wake_at_ms, servers->keeper_wakes_at_ms);
        pthread_mutex_unlock(&servers->mutex);
        if (closing)
            break;

        if (due == NULL) {
            event_wait(&servers->keeper_wakeup, wake_at_ms);
        } else if (remove_node(servers, due)) {
            free(due);
        } else {
            pthread_mutex_lock(&servers->mutex);
            due->owner[0] = '\0';
            due->remove_at_ms = clock_ms() + RETRY_MS;
            DL_APPEND(servers->tickets, due);
            pthread_mutex_unlock(&servers->mutex);
        }
    }
    zk_end_session(servers); /* Whatever nodes are left go with it. */
    return NULL;
}

static bool read_hosts(const char *address, char hosts[ZK_HOSTS_SIZE], char *error)
{
    char copy[ZK_HOSTS_SIZE];
    if (snprintf(copy, sizeof copy, "%s", address) >= (int)sizeof copy)
        return FAIL(error, "the list of servers is too long");
    int count = 0;
    for (char *rest = copy; rest != NULL;) {
        const char *text = text_trim(strsep(&rest, ","));
        net_address server;
        if (++count > URL_MAX_HOSTS)
            return FAIL(error, "name %d servers at most", URL_MAX_HOSTS);
        if (strpbrk(text, "/@ ") != NULL || !address_parse(text, DEFAULT_PORT, &server) ||
            server.port == 0)
            return FAIL(error,
                        "server %d is not HOST:PORT. Write 127.0.0.1:2181, with commas between "
                        "servers, and no scheme, login or path",
                        count);
        text_append(hosts, ZK_HOSTS_SIZE, "%s%s:%d", count > 1 ? "," : "", server.host,
                    server.port);
    }
    return true;
}

static void free_servers(zk_servers *servers)
{
    zk_ticket *each, *following;
    DL_FOREACH_SAFE (servers->tickets, each, following)
        free(each);
    pthread_cond_destroy(&servers->session_changed);
    pthread_mutex_destroy(&servers->mutex);
    free(servers);
}

static void *open_servers(const char *address, const dlock_client *client, char error[MESSAGE_SIZE])
{
    zk_servers *servers = calloc(1, sizeof *servers);
    if (servers == NULL) {
        EXPLAIN(error, "out of memory");
        return NULL;
    }
    servers->call_timeout_ms = client->timeout_ms;
    servers->session_timeout_ms = client->lease_ms > 0 ? client->lease_ms : ZK_SESSION_MS;
    pthread_mutex_init(&servers->mutex, NULL);
    pthread_cond_init(&servers->session_changed, NULL);
    if (read_hosts(address, servers->hosts, error) &&
        (thread_start(&servers->keeper, keep, servers) || FAIL(error, "cannot start a thread")))
        return servers;
    free_servers(servers);
    return NULL;
}

static void close_servers(void *opened)
{
    zk_servers *servers = opened;
    pthread_mutex_lock(&servers->mutex);
    servers->closing = true;
    pthread_mutex_unlock(&servers->mutex);
    event_signal(&servers->keeper_wakeup);
    pthread_join(servers->keeper, NULL);
    free_servers(servers);
}

const backend zookeeper_backend = {
    .id = BACKEND_ZOOKEEPER, .open = open_servers, .close = close_servers};
