/* Gets one call to the server that has its key, through redirects and failovers.
 * A call is sent again only when it is certain that it did not run. */
#pragma once

#include "clients/redis/topology.h"

redis_result delivery_send(topology *topology, operation *op, const redis_call *call);
