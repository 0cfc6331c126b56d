/* Redis Sentinel. */
#pragma once

#include "clients/redis/url.h"

/* Asks one Sentinel where the master is, and checks that the master accepts the URL's login. */
bool sentinel_ask_master(const redis_url *url, const net_address *sentinel, int64_t timeout_ms,
                         net_address *master, char error[MESSAGE_SIZE]);
