/* Blocking calls to ZooKeeper, with a deadline. The C library's own blocking calls have none, so
 * these are built on its asynchronous ones. */
#pragma once

#include "clients/zookeeper/session.h"

typedef enum {
    ZK_CREATE_CONTAINER,
    ZK_CREATE_SEQUENTIAL, /* And ephemeral. It is the only call that is never sent twice. */
    ZK_CHILDREN,
    ZK_WATCH,
    ZK_DATA,
    ZK_STAT,
    ZK_CHECK, /* Like ZK_STAT, but only the leader answers it, so the answer is never stale. */
    ZK_SYNC,
    ZK_DELETE,
} zk_verb;

/* What a series of calls shares. */
typedef struct {
    zk_client *client;
    int64_t session; /* They fail if it ends. If it is 0, the first call sets it. */
    int64_t deadline_ms;
    const char *data; /* Of the node that ZK_CREATE_SEQUENTIAL makes. */
} zk_context;

typedef struct {
    int code;       /* ZooKeeper's. It is ZSESSIONEXPIRED however the session ended. */
    bool resent;    /* The call may have run more than once. */
    zk_reply reply; /* All zeroes unless the code is ZOK. */
} zk_result;

zk_result zk_call(zk_context *context, zk_verb verb, const char *path);
/* Waits until the session is connected, which it usually is already. Returns ZooKeeper's code. */
int zk_await_connection(zk_context *context);
