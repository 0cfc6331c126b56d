/* Redis Cluster. */
#pragma once

#include "clients/redis/topology.h"

enum { CLUSTER_SLOT_COUNT = 16384 };

int cluster_slot(const char *key);

/* Reads "MOVED 3999 host:port" or the same with ASK. An empty host means that of `from`. */
bool cluster_read_redirect(const char *error, const net_address *from, int *slot, net_address *to);

/* Asks one node who has which slots, and tells the topology. */
bool cluster_discover(topology *topology, const redis_url *url, const net_address *node,
                      int64_t timeout_ms, char error[MESSAGE_SIZE]);
