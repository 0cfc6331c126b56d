/* A client's one ZooKeeper session, which is replaced whenever it ends, and calls on it. */
#pragma once

#include "clients/redis/url.h"
#include "lock/zookeeper/path.h"

#define THREADED
#include <zookeeper/zookeeper.h>

enum { ZK_HOSTS_SIZE = URL_MAX_HOSTS * ADDRESS_TEXT_SIZE };

typedef struct {
    struct zk_servers *servers;
    zhandle_t *handle;
    int64_t number;           /* From 1. A node is ours only in the session that made it. */
    int64_t timeout_ms;       /* As the server granted it. 0 until it first answers. */
    int64_t ends_at_ms;       /* NEVER while it is connected. */
    struct zk_pending *calls; /* Submitted, and not yet completed. */
} zk_session;

/* One acquisition's place in a lock's queue. */
typedef struct zk_ticket {
    char owner[DLOCK_OWNER_SIZE];
    char folder[ZK_FOLDER_SIZE];
    char prefix[ZK_NODE_SIZE]; /* _c_<uuid>-lock- */
    char node[ZK_NODE_SIZE];   /* With its sequence number. Empty until that is known. */
    int64_t session;           /* 0 while no node can exist. */
    int64_t czxid;
    bool unanswered; /* Its latest call failed. */

    /* Guarded by the servers' mutex. */
    event *wakeup; /* A waiter's. It rings when `ahead` goes, or the connection does. */
    char ahead[ZK_NODE_SIZE];
    int64_t remove_at_ms; /* From then on the ticket is the keeper's, which deletes its node. */
    struct zk_ticket *prev, *next;
} zk_ticket;

typedef struct zk_servers {
    char hosts[ZK_HOSTS_SIZE];
    int64_t call_timeout_ms, session_timeout_ms;
    pthread_t keeper;
    event keeper_wakeup;

    pthread_mutex_t mutex; /* Guards all below, and the session's fields. */
    pthread_cond_t session_changed;
    zk_session *session; /* NULL while no host's name can be resolved. */
    int64_t session_count;
    zk_ticket *tickets;
    int64_t keeper_wakes_at_ms;
    bool closing;
} zk_servers;

/* For the keeper: opens a session if there is no live one. Returns when to call it again. */
int64_t zk_keep_session(zk_servers *servers);
void zk_end_session(zk_servers *servers);
/* With the mutex held. Whether that session is the current one, and may still be alive. */
bool zk_session_lives(const zk_servers *servers, int64_t number);

typedef enum {
    ZK_CREATE_CONTAINER,
    ZK_CREATE_IN_QUEUE, /* Ephemeral and sequential. Alone among these, it is never sent twice. */
    ZK_CHILDREN,
    ZK_WATCH,
    ZK_STAT,
    ZK_CHECK, /* Like ZK_STAT, but the leader answers, so a server that is cut off cannot. */
    ZK_SYNC,
    ZK_DELETE,
} zk_verb;

typedef struct {
    char node[ZK_NODE_SIZE];
    int64_t czxid;
    struct String_vector children; /* For deallocate_String_vector. */
} zk_reply;

/* Calls that share a session and a deadline. */
typedef struct {
    zk_servers *servers;
    int64_t session; /* If 0, the first call that is sent fills it in. */
    int64_t deadline_ms;
    bool resent; /* The latest call may have run more than once. */
    zk_reply reply;
} zk_errand;

/* Returns ZooKeeper's code; ZSESSIONEXPIRED however the session ended. */
int zk_call(zk_errand *errand, zk_verb verb, const char *path);
/* The C client never completes a call that it takes as its session ends (ZOOKEEPER-3868), so the
 * session answers for its calls. The first needs the mutex held; the second, the handle closed. */
void zk_wake_calls(zk_session *session);
void zk_fail_calls(zk_session *session);
/* Returns once the session is connected, which is at once as a rule. */
int zk_connect(zk_errand *errand);
/* Looks for a node whose create got no answer, and fills in ticket->node. ZNONODE if it has none.
 */
int zk_find(zk_errand *errand, zk_ticket *ticket);

/* With the mutex held. */
void zk_remove_at(zk_servers *servers, zk_ticket *ticket, int64_t time_ms);
