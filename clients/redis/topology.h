/* Which server has which key. With Sentinel or Cluster, a thread keeps asking. */
#pragma once

#include "clients/redis/server.h"

typedef struct topology topology;

/* The URL and the settings must outlive it. */
topology *topology_open(const redis_url *url, const server_settings *settings);
void topology_close(topology *topology);

/* A server lasts as long as the topology. NULL while none is known for the key, which may be NULL.
 */
redis_server *topology_route(topology *topology, const char *key);
/* Why none is known. */
void topology_explain(topology *topology, char error[MESSAGE_SIZE]);
/* After a failure that a failover would explain: have the thread ask again now. */
void topology_doubt(topology *topology);

/* NULL if memory ran out. */
redis_server *topology_server(topology *topology, const net_address *address);
/* Without Cluster, there is only slot 0. */
void topology_assign(topology *topology, int first_slot, int last_slot, redis_server *server);
