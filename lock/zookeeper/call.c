/* Blocking calls with a deadline. The client's own blocking calls have none, so these are built on
 * its asynchronous ones. */
#include "lock/zookeeper/session.h"

#include "common/collections.h"

#include <stdio.h>
#include <stdlib.h>

enum { RESEND_PAUSE_MS = 50, ANY_VERSION = -1 };

/* Freed by its caller, or by its completion if the caller has left. */
typedef struct zk_pending {
    zk_session *session;
    struct zk_pending *prev, *next;
    event wakeup;
    bool done, abandoned;
    int code;
    zk_reply reply;
    zoo_op_result_t check_result;
} pending;

static void on_done(int code, const void *context)
{
    pending *call = (pending *)context;
    zk_servers *servers = call->session->servers;
    pthread_mutex_lock(&servers->mutex);
    DL_DELETE(call->session->calls, call);
    call->code = code;
    call->done = true;
    event_signal(&call->wakeup);
    if (call->abandoned) {
        deallocate_String_vector(&call->reply.children);
        free(call);
    }
    pthread_mutex_unlock(&servers->mutex);
}

void zk_wake_calls(zk_session *session)
{
    for (pending *each = session->calls; each != NULL; each = each->next)
        event_signal(&each->wakeup);
}

void zk_fail_calls(zk_session *session)
{
    pending *each, *following;
    DL_FOREACH_SAFE (session->calls, each, following)
        on_done(ZCLOSING, each);
}

static void on_stat(int code, const struct Stat *stat, const void *context)
{
    if (code == ZOK)
        ((pending *)context)->reply.czxid = stat->czxid;
    on_done(code, context);
}

static void on_created(int code, const char *path, const struct Stat *stat, const void *context)
{
    if (code == ZOK)
        snprintf(((pending *)context)->reply.node, ZK_NODE_SIZE, "%s", basename(path));
    on_stat(code, stat, context);
}

static void on_path(int code, const char *path, const void *context)
{
    (void)path;
    on_done(code, context);
}

static void on_data(int code, const char *data, int size, const struct Stat *stat,
                    const void *context)
{
    (void)data, (void)size;
    on_stat(code, stat, context);
}

static void on_children(int code, const struct String_vector *children, const void *context)
{
    struct String_vector *copy = &((pending *)context)->reply.children;
    if (code == ZOK && (copy->data = calloc(children->count + 1, sizeof(char *))) == NULL)
        code = ZSYSTEMERROR;
    for (; code == ZOK && copy->count < children->count; copy->count++) {
        if ((copy->data[copy->count] = strdup(children->data[copy->count])) == NULL)
            code = ZSYSTEMERROR;
    }
    on_done(code, context);
}

static int submit(zhandle_t *handle, zk_verb verb, const char *path, pending *call)
{
    const struct ACL_vector *anyone = &ZOO_OPEN_ACL_UNSAFE;
    zoo_op_t check;
    switch (verb) {
    case ZK_CREATE_CONTAINER:
        return zoo_acreate2(handle, path, "", 0, anyone, ZOO_CONTAINER, on_created, call);
    case ZK_CREATE_IN_QUEUE:
        return zoo_acreate2(handle, path, "", 0, anyone, ZOO_EPHEMERAL_SEQUENTIAL, on_created,
                            call);
    case ZK_CHILDREN:
        return zoo_aget_children(handle, path, false, on_children, call);
    case ZK_WATCH: /* Unlike `exists`, `get` leaves no watch on a node that has already gone. */
        return zoo_aget(handle, path, true, on_data, call);
    case ZK_STAT:
        return zoo_aexists(handle, path, false, on_stat, call);
    case ZK_CHECK:
        zoo_check_op_init(&check, path, ANY_VERSION);
        return zoo_amulti(handle, 1, &check, &call->check_result, on_done, call);
    case ZK_SYNC:
        return zoo_async(handle, path, on_path, call);
    case ZK_DELETE:
        return zoo_adelete(handle, path, ANY_VERSION, on_done, call);
    }
    return ZBADARGUMENTS;
}

/* These two are called with the mutex held, and let go of it while they wait. */

static int choose_session(zk_errand *errand)
{
    zk_servers *servers = errand->servers;
    struct timespec deadline = {errand->deadline_ms / 1000, errand->deadline_ms % 1000 * 1000000};
    while (errand->session == 0) {
        if (zk_session_lives(servers, servers->session_count))
            errand->session = servers->session_count;
        else if (pthread_cond_clockwait(&servers->session_changed, &servers->mutex, CLOCK_MONOTONIC,
                                        &deadline) != 0)
            return ZOPERATIONTIMEOUT;
    }
    return zk_session_lives(servers, errand->session) ? ZOK : ZSESSIONEXPIRED;
}

static int await_reply(zk_errand *errand, pending *call)
{
    zk_servers *servers = errand->servers;
    DL_APPEND(call->session->calls, call);
    while (!call->done) {
        bool lives = zk_session_lives(servers, errand->session);
        call->abandoned = !lives || clock_ms() >= errand->deadline_ms;
        if (call->abandoned)
            return lives ? ZOPERATIONTIMEOUT : ZSESSIONEXPIRED;
        int64_t wake_at_ms = min(errand->deadline_ms, call->session->ends_at_ms);
        pthread_mutex_unlock(&servers->mutex);
        event_wait(&call->wakeup, wake_at_ms);
        pthread_mutex_lock(&servers->mutex);
    }
    if (call->code == ZOK)
        errand->reply = call->reply;
    else
        deallocate_String_vector(&call->reply.children);
    return call->code;
}

static int call_once(zk_errand *errand, zk_verb verb, const char *path)
{
    zk_servers *servers = errand->servers;
    pending *call = calloc(1, sizeof *call);
    if (call == NULL)
        return ZSYSTEMERROR;
    pthread_mutex_lock(&servers->mutex);
    int code = choose_session(errand);
    call->session = servers->session;
    if (code == ZOK)
        code = submit(call->session->handle, verb, path, call);
    if (code == ZOK)
        code = await_reply(errand, call);
    if (!call->abandoned)
        free(call);
    pthread_mutex_unlock(&servers->mutex);

    if (code == ZINVALIDSTATE || code == ZCLOSING)
        return ZSESSIONEXPIRED;
    /* The client also says "timeout" when it drops a silent connection. */
    bool dropped = code == ZOPERATIONTIMEOUT && clock_ms() < errand->deadline_ms;
    return dropped || code == ZSESSIONMOVED ? ZCONNECTIONLOSS : code;
}

/* Sending is also what makes the client reconnect now, and not after a pause of its own. */
int zk_call(zk_errand *errand, zk_verb verb, const char *path)
{
    for (errand->resent = false;; errand->resent = true) {
        int code = call_once(errand, verb, path);
        if (code != ZCONNECTIONLOSS || verb == ZK_CREATE_IN_QUEUE)
            return code;
        if (clock_ms() + RESEND_PAUSE_MS >= errand->deadline_ms)
            return ZOPERATIONTIMEOUT;
        clock_sleep_ms(RESEND_PAUSE_MS);
    }
}

int zk_connect(zk_errand *errand)
{
    zk_servers *servers = errand->servers;
    pthread_mutex_lock(&servers->mutex);
    const zk_session *session = servers->session;
    bool connected = session != NULL && session->timeout_ms > 0 && session->ends_at_ms == NEVER;
    pthread_mutex_unlock(&servers->mutex);
    return connected ? ZOK : zk_call(errand, ZK_STAT, "/");
}

/* The create may have gone through another server, so this one catches up with the leader first. */
int zk_find(zk_errand *errand, zk_ticket *ticket)
{
    int code = zk_call(errand, ZK_SYNC, ticket->folder);
    if (code == ZOK)
        code = zk_call(errand, ZK_CHILDREN, ticket->folder);
    if (code != ZOK)
        return code;
    struct String_vector *children = &errand->reply.children;
    for (int i = 0; i < children->count; i++) {
        if (strncmp(children->data[i], ticket->prefix, strlen(ticket->prefix)) == 0)
            snprintf(ticket->node, sizeof ticket->node, "%s", children->data[i]);
    }
    deallocate_String_vector(children);
    return ticket->node[0] != '\0' ? ZOK : ZNONODE;
}
