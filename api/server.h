/* The HTTP server: a thread for each connection, so that a handler may simply block. */
#pragma once

#include "api/request.h"

typedef struct http_server http_server;

http_server *http_server_start(app *app, int socket);
/* Stops accepting connections, and returns once every running request has been answered. */
void http_server_stop(http_server *server);
