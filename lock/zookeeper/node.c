#include "lock/zookeeper/node.h"

#include <stdio.h>
#include <stdlib.h>

static const char MARK[] = "lock-";

void queue_node_init(queue_node *node, const char *lock_name)
{
    char uuid[UUID_STR_LEN];
    random_uuid(uuid);
    *node = (queue_node){0};
    text_join(node->prefix, sizeof node->prefix, ARGV("_c_", uuid, "-", MARK));
    zk_folder_of(lock_name, node->folder);
}

/* Folders are containers, which the server removes some time after their last child has gone. */
static int create_folder(zk_context *context, const char *folder)
{
    int code = zk_call(context, ZK_CREATE_CONTAINER, folder).code;
    if (code == ZNONODE) {
        char parent[ZK_FOLDER_SIZE];
        snprintf(parent, sizeof parent, "%.*s", (int)(strrchr(folder, '/') - folder), folder);
        code = zk_call(context, ZK_CREATE_CONTAINER, parent).code;
    }
    return code == ZNODEEXISTS ? ZOK : code;
}

/* Looks for the node by its prefix, and fills in its name. ZNONODE if it was never created.
 * The create may have gone to another server, so this server first catches up with the leader. */
static int find(zk_context *context, queue_node *node)
{
    zk_result result = zk_call(context, ZK_SYNC, node->folder);
    if (result.code == ZOK)
        result = zk_call(context, ZK_CHILDREN, node->folder);
    if (result.code != ZOK)
        return result.code;
    struct String_vector *children = &result.reply.children;
    for (int i = 0; i < children->count; i++) {
        if (strncmp(children->data[i], node->prefix, strlen(node->prefix)) == 0)
            text_copy(node->name, sizeof node->name, children->data[i]);
    }
    deallocate_String_vector(children);
    return node->name[0] != '\0' ? ZOK : ZNONODE;
}

/* A folder's sequence stops at 2^31 - 1. From then on the server gives every node that number, or a
 * negative one, so the numbers no longer say who came first. */
static bool sequence_has_run_out(const queue_node *node)
{
    long long sequence = strtoll(node->name + strlen(node->prefix), NULL, 10);
    return sequence < 0 || sequence >= INT32_MAX;
}

/* Deletes the node and then its folder, because a new folder counts from 0.
 * ZNOTEMPTY while earlier nodes still hold the lock or wait for it. */
static int restart_sequence(zk_context *context, queue_node *node)
{
    int code = zk_call(context, ZK_DELETE, ZK_PATH(node->folder, node->name)).code;
    if (code != ZOK && code != ZNONODE)
        return code;
    node->name[0] = '\0';
    node->session = 0;
    code = zk_call(context, ZK_DELETE, node->folder).code;
    return code == ZNONODE ? ZOK : code;
}

/* If it returns ZOK and the name is still empty, try again. */
static int try_to_create(zk_context *context, queue_node *node)
{
    /* A create that is sent during an outage would have to be cleaned up later. */
    int code = zk_await_connection(context);
    if (code != ZOK)
        return code;
    zk_result result = zk_call(context, ZK_CREATE_SEQUENTIAL, ZK_PATH(node->folder, node->prefix));
    node->session = context->session;
    if (result.code == ZNONODE)
        return create_folder(context, node->folder);
    if (result.code == ZOK)
        memcpy(node->name, result.reply.node, sizeof node->name);
    /* The node may exist. A second one would wait behind it for ever, so look before retrying. */
    if (result.code == ZCONNECTIONLOSS && (result.code = find(context, node)) == ZOK)
        result = zk_call(context, ZK_STAT, ZK_PATH(node->folder, node->name));
    if (result.code != ZOK)
        node->name[0] = '\0';
    else if (sequence_has_run_out(node))
        return restart_sequence(context, node);
    node->czxid = result.reply.czxid;
    return result.code == ZNONODE ? ZOK : result.code;
}

int queue_node_create(zk_context *context, queue_node *node)
{
    int code = ZOK;
    while (code == ZOK && node->name[0] == '\0') {
        code = clock_ms() < context->deadline_ms ? try_to_create(context, node) : ZOPERATIONTIMEOUT;
        if (code == ZSESSIONEXPIRED) {
            /* It has no place in the queue yet, so use the next session. */
            node->name[0] = '\0';
            node->session = context->session = 0;
            code = ZOK;
        }
    }
    return code;
}

int queue_node_remove(zk_context *context, queue_node *node)
{
    int code = node->name[0] != '\0' ? ZOK : find(context, node);
    if (code == ZOK)
        return zk_call(context, ZK_DELETE, ZK_PATH(node->folder, node->name)).code;
    /* The server never removes a container that has never had a child. */
    return code == ZNONODE ? zk_call(context, ZK_DELETE, node->folder).code : code;
}

/* Curator sorts nodes by what follows the last "lock-", or else by the whole name. */
static const char *rank(const char *name)
{
    for (const char *mark; (mark = strstr(name, MARK)) != NULL;)
        name = mark + strlen(MARK);
    return name;
}

int queue_node_count_ahead(const queue_node *node, const struct String_vector *children,
                           char nearest[ZK_NODE_SIZE])
{
    const char *nearest_so_far = "";
    int count = 0;
    bool present = false;
    for (int i = 0; i < children->count; i++) {
        const char *child = children->data[i];
        present |= strcmp(child, node->name) == 0;
        if (strcmp(rank(child), rank(node->name)) >= 0)
            continue;
        if (count++ == 0 || strcmp(rank(child), rank(nearest_so_far)) > 0)
            nearest_so_far = child;
    }
    text_copy(nearest, ZK_NODE_SIZE, nearest_so_far);
    return present ? count : -1;
}

const char *queue_first_node(const struct String_vector *children)
{
    const char *first = NULL;
    for (int i = 0; i < children->count; i++) {
        if (first == NULL || strcmp(rank(children->data[i]), rank(first)) < 0)
            first = children->data[i];
    }
    return first;
}
