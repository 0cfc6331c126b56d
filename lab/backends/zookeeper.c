/* ZooKeeper's back end: one server, in which every ephemeral node counts as a lock. */
#include "lab/backends/backend.h"
#include "lab/backends/znodes.h"
#include "lab/backends/zookeeper_server.h"

#include <stdio.h>
#include <stdlib.h>

static const char *check_installed(void)
{
    if (ZNODES_ARE_BUILT && zookeeper_server_is_installed())
        return NULL;
    return "it needs ZooKeeper: run scripts/setup zookeeper, which installs " ZOOKEEPER_PACKAGES;
}

static void *open_connection(const process *servers)
{
    return znodes_open(&servers[0]);
}

static void close_connection(void *connection)
{
    znodes_close(connection);
}

static size_t list_locks(void *connection, lock_name *names, size_t capacity)
{
    znode *nodes = harness_allocate(capacity, sizeof *nodes);
    size_t count = znodes_list(connection, nodes, capacity);
    for (size_t i = 0; i < count; i++)
        snprintf(names[i], LOCK_NAME_SIZE, "%s", nodes[i].path);
    free(nodes);
    return count;
}

static void expire_lock(void *connection, const char *name)
{
    znodes_delete(connection, name);
}

static const lock_inspector INSPECTOR = {
    .open = open_connection,
    .close = close_connection,
    .list = list_locks,
    .expire = expire_lock,
};

const lab_backend LAB_BACKEND_ZOOKEEPER = {
    .name = "zookeeper",
    .flag = "--zookeeper",
    .server_count = 1,
    .check_installed = check_installed,
    .start_server = zookeeper_server_start,
    .stop_server = process_close,
    .inspector = &INSPECTOR,
};
