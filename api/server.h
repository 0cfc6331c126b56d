/* The HTTP server: a thread for each connection, so that a handler may simply block. */
#pragma once

#include "api/capacity.h"

typedef struct http_server http_server;

http_server *http_server_start(app *app, int socket, connection_limits limits);
/* Stops accepting connections, and lets every running request end. Clients then have
 * --drain-seconds to read their replies. */
void http_server_stop(http_server *server);
