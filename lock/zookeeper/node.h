/* One contender's node in a lock's queue, named as Curator's InterProcessMutex names it. */
#pragma once

#include "clients/zookeeper/call.h"
#include "lock/zookeeper/path.h"

typedef struct {
    char folder[ZK_FOLDER_SIZE];
    char prefix[ZK_NODE_SIZE]; /* _c_<uuid>-lock- */
    char name[ZK_NODE_SIZE];   /* The prefix and its sequence number. Empty until that is known. */
    int64_t session;           /* That made it. 0 if no create has been sent. */
    int64_t czxid;
} queue_node;

/* Gives the node a folder and a prefix that no other node has. */
void queue_node_init(queue_node *node, const char *lock_name);

/* These return ZooKeeper's code. */

/* Creates it exactly once, and its folder if that is missing. ZNOTEMPTY, with no node, if the
 * folder's sequence has run out: try again when the queue has emptied. */
int queue_node_create(zk_context *context, queue_node *node);
/* Deletes it, even if its create got no answer and its name is not known. */
int queue_node_remove(zk_context *context, queue_node *node);

/* Counts the `children` that are ahead of the node, and names the nearest of them.
 * Returns -1 if the node itself is not among them. */
int queue_node_count_ahead(const queue_node *node, const struct String_vector *children,
                           char nearest[ZK_NODE_SIZE]);
/* The one that holds the lock. NULL if there are no children. */
const char *queue_first_node(const struct String_vector *children);
