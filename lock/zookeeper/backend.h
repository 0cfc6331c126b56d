/* The ZooKeeper back end: a client, and a thread that deletes the nodes which nobody holds any
 * more. Such a node would block its queue for as long as the session lasts. */
#pragma once

#include "common/scheduler.h"
#include "lock/zookeeper/node.h"

enum { ZK_SESSION_MS = 30000 };

/* What hold->servers points to. */
typedef struct {
    zk_client *client;
    scheduler cleaner;
    pthread_mutex_t mutex; /* Guards each hold's `removal` and `lease_ends_at_ms`. */
} zookeeper_backend;

/* The job of deleting one node. It is allocated before the node is created, so that running out of
 * memory later cannot leave the node behind. Free it if it is never started. */
typedef struct node_removal node_removal;

node_removal *node_removal_new(zookeeper_backend *backend);
/* Keeps trying in the background until the node or its session is gone, and then frees itself. */
void node_removal_start(node_removal *removal, const queue_node *node);
