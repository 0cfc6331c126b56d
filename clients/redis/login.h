/* The first commands on a new connection. */
#pragma once

#include "clients/redis/connection.h"

/* Always waits for at least one reply. So a server that takes the socket and will not serve it, as
 * at maxclients, is found out before any command of the caller's is sent. */
bool login_perform(connection *connection, int64_t deadline_ms);
