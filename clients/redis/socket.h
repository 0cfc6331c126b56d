/* A connection's socket, which never blocks past a deadline and never raises SIGPIPE. Each function
 * that fails has called connection_fail. */
#pragma once

#include "clients/redis/connection.h"
#include "common/lookup.h"

enum { SOCKET_CHUNK_SIZE = 16 * 1024 };

bool socket_connect(connection *connection, const endpoint *endpoint, int64_t deadline_ms);
/* Waits for POLLIN or POLLOUT. */
bool socket_await(connection *connection, short event, int64_t deadline_ms);
bool socket_send(connection *connection, const char *bytes, size_t length, int64_t deadline_ms);
/* Returns how many bytes had come, which may be 0, or -1 on failure. */
ssize_t socket_receive(connection *connection, char bytes[SOCKET_CHUNK_SIZE]);
