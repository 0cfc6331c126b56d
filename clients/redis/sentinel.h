/* Redis Sentinel. */
#pragma once

#include "clients/redis/topology.h"

/* Asks one Sentinel where the master is, and tells the topology. */
bool sentinel_discover(topology *topology, const redis_url *url, const net_address *sentinel,
                       int64_t timeout_ms, char error[MESSAGE_SIZE]);
