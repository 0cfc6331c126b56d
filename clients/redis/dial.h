/* Opens a closed connection: looks its host up, connects, starts TLS if asked to, and logs in.
 *
 * If the host has several addresses, they race. Each starts when the one before has failed, or has
 * had a head start, and the first to finish its login wins. */
#pragma once

#include "clients/redis/connection.h"

bool dial(connection *connection, int64_t deadline_ms);
