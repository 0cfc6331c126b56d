#include "lock/zookeeper/session.h"

#include "common/collections.h"

#include <limits.h>

enum { RESOLVE_AGAIN_MS = 1000 };

bool zk_session_lives(const zk_servers *servers, int64_t number)
{
    const zk_session *session = servers->session;
    return session != NULL && session->number == number && clock_ms() < session->ends_at_ms;
}

/* `node` is NULL for all of them. A node's name has a UUID in it, so its folder need not match. */
static void wake_waiters(zk_servers *servers, const char *node)
{
    for (zk_ticket *each = servers->tickets; each != NULL; each = each->next) {
        if (each->wakeup != NULL && (node == NULL || strcmp(each->ahead, node) == 0))
            event_signal(each->wakeup);
    }
}

/* Only a server can say that a session has expired, and one that has lost its data never will.
 * So a session that is out of touch for its whole timeout is given up. */
static void note_state(zk_session *session, int state)
{
    if (state == ZOO_CONNECTED_STATE) {
        session->timeout_ms = zoo_recv_timeout(session->handle);
        session->ends_at_ms = NEVER;
    } else if (state == ZOO_EXPIRED_SESSION_STATE || state == ZOO_AUTH_FAILED_STATE) {
        session->ends_at_ms = 0;
    } else if (session->timeout_ms > 0) {
        session->ends_at_ms = min(session->ends_at_ms, clock_ms() + session->timeout_ms);
    }
}

static void on_event(zhandle_t *handle, int type, int state, const char *path, void *context)
{
    zk_session *session = context;
    zk_servers *servers = session->servers;
    pthread_mutex_lock(&servers->mutex);
    if (type == ZOO_SESSION_EVENT) {
        session->handle = handle; /* This can come before zookeeper_init2 has returned. */
        note_state(session, state);
        zk_wake_calls(session);
        event_signal(&servers->keeper_wakeup);
    }
    wake_waiters(servers, type == ZOO_SESSION_EVENT ? NULL : basename(path));
    pthread_mutex_unlock(&servers->mutex);
}

/* The level is the whole process's. While it logs, the client's threads race on a static buffer. */
static void stop_logging(void)
{
    zoo_set_debug_level(0);
}

/* In case the program raises the level again, for a ZooKeeper client of its own. */
static void say_nothing(const char *message)
{
    (void)message;
}

/* Outside the mutex: it resolves names. The client's threads inherit the keeper's signal mask. */
static zk_session *open_session(zk_servers *servers)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, stop_logging);
    zk_session *session = malloc(sizeof *session);
    if (session == NULL)
        return NULL;
    *session = (zk_session){.servers = servers, .ends_at_ms = NEVER};
    int timeout_ms = (int)min(servers->session_timeout_ms, INT_MAX / 2);
    zhandle_t *handle =
        zookeeper_init2(servers->hosts, on_event, timeout_ms, NULL, session, 0, say_nothing);
    if (handle == NULL) {
        free(session);
        return NULL;
    }
    zoo_set_servers_resolution_delay(handle, RESOLVE_AGAIN_MS); /* Or else at every call. */
    pthread_mutex_lock(&servers->mutex);
    session->handle = handle;
    session->number = ++servers->session_count;
    pthread_mutex_unlock(&servers->mutex);
    return session;
}

static void replace_session(zk_servers *servers, zk_session *fresh)
{
    pthread_mutex_lock(&servers->mutex);
    zk_session *old = servers->session;
    zhandle_t *old_handle = old != NULL ? old->handle : NULL;
    servers->session = fresh;
    wake_waiters(servers, NULL);
    pthread_cond_broadcast(&servers->session_changed);
    pthread_mutex_unlock(&servers->mutex);
    if (old == NULL)
        return;
    zookeeper_close(old_handle);
    zk_fail_calls(old);
    free(old);
}

int64_t zk_keep_session(zk_servers *servers)
{
    pthread_mutex_lock(&servers->mutex);
    int64_t ends_at_ms = servers->session != NULL ? servers->session->ends_at_ms : 0;
    pthread_mutex_unlock(&servers->mutex);
    if (clock_ms() < ends_at_ms)
        return ends_at_ms;
    replace_session(servers, open_session(servers));
    return clock_ms() + RESOLVE_AGAIN_MS;
}

void zk_end_session(zk_servers *servers)
{
    replace_session(servers, NULL);
}
