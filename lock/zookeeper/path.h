/* Which ZooKeeper folder has a lock's queue. No two names share a folder. */
#pragma once

#include "clients/zookeeper/pending.h"
#include "lock/kind.h"

enum {
    ZK_FOLDER_SIZE = 3 * DLOCK_NAME_SIZE + 16, /* Every byte may need an escape. */
    ZK_PATH_SIZE = ZK_FOLDER_SIZE + ZK_NODE_SIZE,
};

/* "lock:6602" is /locks/6602. A name without that prefix lies under /dlock. */
void zk_folder_of(const char *name, char folder[ZK_FOLDER_SIZE]);

/* FOLDER/NODE, as text that lives until the end of the enclosing block. */
#define ZK_PATH(folder, node) zk_path((char[ZK_PATH_SIZE]){0}, folder, node)
const char *zk_path(char path[ZK_PATH_SIZE], const char *folder, const char *node);
