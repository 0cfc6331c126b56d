#include "clients/redis/cluster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CRC16_POLYNOMIAL = 0x1021 };

static uint16_t crc16(const char *bytes, size_t length)
{
    uint16_t crc = 0;
    for (size_t i = 0; i < length; i++) {
        crc ^= (uint16_t)((unsigned char)bytes[i] << 8);
        for (int bit = 0; bit < 8; bit++)
            crc = (uint16_t)(crc << 1 ^ (crc & 0x8000 ? CRC16_POLYNOMIAL : 0));
    }
    return crc;
}

int cluster_slot(const char *key)
{
    const char *open = strchr(key, '{');
    const char *close = open != NULL ? strchr(open, '}') : NULL;
    bool tagged = close != NULL && close > open + 1;
    return (tagged ? crc16(open + 1, (size_t)(close - open - 1)) : crc16(key, strlen(key))) %
           CLUSTER_SLOT_COUNT;
}

static bool make_address(const char *host, size_t length, int64_t port, const net_address *from,
                         net_address *address)
{
    *address = *from;
    address->port = (int)port;
    if (length > 0)
        snprintf(address->host, sizeof address->host, "%.*s", (int)length, host);
    return port > 0 && port <= UINT16_MAX;
}

bool cluster_read_redirect(const char *error, const net_address *from, int *slot, net_address *to)
{
    char *host;
    long number = strtol(error + strcspn(error, " "), &host, 10);
    host += *host == ' ';
    const char *colon = strrchr(host, ':'); /* An IPv6 address comes without brackets. */
    *slot = (int)number;
    return number >= 0 && number < CLUSTER_SLOT_COUNT && colon != NULL &&
           make_address(host, (size_t)(colon - host), strtol(colon + 1, NULL, 10), from, to);
}

static redis_server *server_in(topology *topology, const redisReply *node, const net_address *from)
{
    net_address address;
    bool valid = node->elements >= 2 && make_address(node->element[0]->str, node->element[0]->len,
                                                     node->element[1]->integer, from, &address);
    return valid ? topology_server(topology, &address) : NULL;
}

/* A range is its first and last slot, its master, and its replicas. */
static void take_range(topology *topology, const redisReply *range, const net_address *from)
{
    if (range->elements < 3 || range->element[0]->integer < 0 ||
        range->element[1]->integer >= CLUSTER_SLOT_COUNT)
        return;
    topology_assign(topology, (int)range->element[0]->integer, (int)range->element[1]->integer,
                    server_in(topology, range->element[2], from));
    for (size_t i = 3; i < range->elements; i++)
        server_in(topology, range->element[i], from); /* One more to ask when the master is gone. */
}

bool cluster_discover(topology *topology, const redis_url *url, const net_address *node,
                      int64_t timeout_ms, char error[MESSAGE_SIZE])
{
    redisReply *ranges =
        connection_ask_once(node, &url->login, ARGV("CLUSTER", "SLOTS"), timeout_ms, error);
    if (ranges == NULL)
        return false;
    for (size_t i = 0; i < ranges->elements; i++)
        take_range(topology, ranges->element[i], node);
    bool found = ranges->elements > 0 ||
                 FAIL(error, "Redis at %s names no Cluster slots: %s", ADDRESS_TEXT(node),
                      ranges->str != NULL ? ranges->str : "none is assigned");
    freeReplyObject(ranges);
    return found;
}
