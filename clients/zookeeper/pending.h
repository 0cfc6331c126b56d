/* Calls that were given to ZooKeeper's C library and have not completed.
 * The library never completes a call that it takes just as its session ends (ZOOKEEPER-3868).
 * So each session keeps a list of its calls, and fails whatever is left on it when it ends. */
#pragma once

#include "common/thread.h"

#define THREADED
#include <zookeeper/zookeeper.h>

enum { ZK_NODE_SIZE = 256, ZK_DATA_SIZE = 80 };

typedef struct {
    char node[ZK_NODE_SIZE];       /* The name that a create gave its node. */
    char data[ZK_DATA_SIZE];       /* The start of the node's data, as text. */
    int64_t czxid;                 /* The number of the transaction that created the node. */
    struct String_vector children; /* Free it with deallocate_String_vector. */
} zk_reply;

typedef struct {
    pthread_mutex_t *mutex; /* The client's. It guards the list and its calls. */
    struct zk_pending *calls;
} zk_pending_list;

/* The calling thread frees it. If that thread has stopped waiting, zk_pending_complete does. */
typedef struct zk_pending {
    zk_pending_list *list;
    struct zk_pending *prev, *next;
    event wakeup;
    bool done, abandoned;
    int code;
    zk_reply reply;
    zoo_op_result_t check_result;
} zk_pending;

/* These two lock the mutex. */
void zk_pending_complete(zk_pending *call, int code);
/* Call it after zookeeper_close, when the library can complete no more calls. */
void zk_pending_fail_all(zk_pending_list *list);

/* Call it with the mutex held. */
void zk_pending_wake_all(zk_pending_list *list);
