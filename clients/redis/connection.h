/* One socket to one Redis, used by one thread at a time. After any failure it is closed, because
 * a late reply would be taken for the next command's. */
#pragma once

#include "clients/redis/url.h"

#include <hiredis/hiredis.h>

/* Commands in wire format. Starts as all zeroes; free `bytes`. */
typedef struct packet {
    char *bytes;
    size_t length;
    int command_count;
    bool out_of_memory;
    bool has_rider; /* The last command is not the call's own. */
} packet;

void packet_add(packet *whole, string_list command);
void packet_add_packet(packet *whole, const packet *part);

typedef struct {
    const net_address *address;
    const redis_login *login;
    redisContext *context; /* NULL while closed. */
    char error[MESSAGE_SIZE];
} connection;

/* Connects and logs in, unless it is open and the server has not hung up. */
bool connection_ensure(connection *connection, int64_t deadline_ms);
void connection_close(connection *connection);

bool connection_send(connection *connection, const packet *packet, int64_t deadline_ms);
/* The caller frees the reply. */
redisReply *connection_receive(connection *connection, int64_t deadline_ms);
/* Sends one command on an open connection, and receives its reply. */
redisReply *connection_ask(connection *connection, string_list command, int64_t deadline_ms);

/* The same on a connection of its own, which it closes. */
redisReply *connection_ask_once(const net_address *address, const redis_login *login,
                                string_list command, int64_t timeout_ms, char error[MESSAGE_SIZE]);

/* For a thread that polls the socket itself: read what has come, then take replies until NULL. */
bool connection_read(connection *connection);
redisReply *connection_take(connection *connection);
