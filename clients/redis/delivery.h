/* Gets one call to the server that has its key. It is sent again only if it surely did not run. */
#pragma once

#include "clients/redis/rider.h"
#include "clients/redis/topology.h"

struct redis_client {
    redis_url url;
    server_settings settings;
    topology *topology;
    proven_scripts proven;
};

/* Leaves the reply or the failure in `caller`. */
void deliver(redis_client *client, operation *op, const call *call);
