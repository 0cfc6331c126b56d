/* The servers that the nodes of one experiment share. */
#pragma once

#include "lab/client/catalog.h"
#include "lab/processes/ask.h"
#include "lab/processes/replication.h"

enum { REDLOCK_SERVERS = 3 };

/* Starts as all zeroes. One that is not in use has port 0. */
typedef struct {
    process redis;
    replication replication; /* Open it before any node starts. */
    process redlock[REDLOCK_SERVERS];
    process zookeeper;
} servers;

/* Starts those that the variant needs. Without one, that is only Redis. */
void servers_open(servers *servers, const variant_row *variant);
void servers_close(servers *servers);

/* The Redis that has the money now. */
const process *servers_master(const servers *servers);

/* A node with --lab. */
void servers_start_node(const servers *servers, process *node, string_list extra_flags);
