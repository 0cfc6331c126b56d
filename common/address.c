#include "common/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LOOPBACK_NETWORK = 127 };

static const char HOST_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";

bool address_parse(const char *text, int default_port, net_address *address)
{
    bool bracketed = *text == '[';
    const char *host = bracketed ? text + 1 : text;
    size_t length = strspn(host, bracketed ? "0123456789abcdefABCDEF:." : HOST_CHARACTERS);
    if (length == 0 || length >= sizeof address->host || (bracketed && host[length] != ']'))
        return false;
    const char *rest = bracketed ? host + length + 1 : host + length;
    int64_t port = default_port;
    bool valid = *rest == ':' ? text_to_whole(rest + 1, UINT16_MAX, &port) : *rest == '\0';
    if (!valid)
        return false;
    snprintf(address->host, sizeof address->host, "%.*s", (int)length, host);
    address->port = (int)port;
    return true;
}

const char *address_text(char text[ADDRESS_TEXT_SIZE], const net_address *address)
{
    if (address->port == 0) /* The path of a Unix socket. */
        return address->host;
    snprintf(text, ADDRESS_TEXT_SIZE, strchr(address->host, ':') ? "[%s]:%d" : "%s:%d",
             address->host, address->port);
    return text;
}

bool address_is_ip(const char *host)
{
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

bool address_is_loopback(const char *host)
{
    struct in_addr address;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 &&
            ntohl(address.s_addr) >> 24 == LOOPBACK_NETWORK);
}

bool address_is_any(const char *host)
{
    return strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
}
