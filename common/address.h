/* A host and a port, or the path of a Unix socket. */
#pragma once

#include "common/text.h"

enum { HOST_SIZE = 256, ADDRESS_TEXT_SIZE = HOST_SIZE + 16 };

typedef struct {
    char host[HOST_SIZE]; /* With port 0, the path of a Unix socket. */
    int port;
} net_address;

/* Reads HOST, HOST:PORT or [IPV6]:PORT. */
bool address_parse(const char *text, int default_port, net_address *address);

/* HOST:PORT or a path, as text that lives until the end of the enclosing block. */
#define ADDRESS_TEXT(address) address_text((char[ADDRESS_TEXT_SIZE]){0}, address)
const char *address_text(char text[ADDRESS_TEXT_SIZE], const net_address *address);

/* Whether it is an IPv4 or IPv6 address, and so not a name. */
bool address_is_ip(const char *host);
bool address_is_loopback(const char *host);
/* Whether it is 0.0.0.0 or ::, which mean every interface. */
bool address_is_any(const char *host);
