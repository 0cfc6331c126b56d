/* How a connection's bytes travel: plainly, or through TLS. Each function that returns false has
 * called connection_fail. */
#pragma once

#include "clients/redis/connection.h"

typedef struct transport {
    /* Makes a newly connected socket ready for commands. */
    bool (*start)(connection *connection, int64_t deadline_ms);
    bool (*send)(connection *connection, const char *bytes, size_t length, int64_t deadline_ms);
    /* Gives what has come to the reader of replies, and never waits. It keeps nothing back that
     * could be read, so a caller may poll the socket to learn of more. */
    bool (*read)(connection *connection);
    void (*end)(connection *connection);
} transport;

extern const transport PLAIN_TRANSPORT, TLS_TRANSPORT;
