#include "common/listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool listen_parse_address(const char *text, int default_port, net_address *address)
{
    const char *port = text + (*text == ':');
    char loopback[HOST_SIZE];
    snprintf(loopback, sizeof loopback, "127.0.0.1:%s", port);
    bool port_alone = port[strspn(port, "0123456789")] == '\0';
    return address_parse(port_alone ? loopback : text, default_port, address);
}

static int listen_on(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    close(listener);
    return -1;
}

int listen_open(net_address *address, char error[MESSAGE_SIZE])
{
    struct addrinfo hints = {.ai_family = strchr(address->host, ':') ? AF_INET6 : AF_INET,
                             .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    int problem = getaddrinfo(address->host, DECIMAL(address->port), &hints, &found);
    int listener = problem == 0 ? listen_on(found) : -1;
    if (listener < 0) {
        EXPLAIN(error, "cannot listen on %s: %s. Choose another address with --listen",
                ADDRESS_TEXT(address), problem != 0 ? gai_strerror(problem) : strerror(errno));
    } else if (getsockname(listener, found->ai_addr, &found->ai_addrlen) == 0) {
        /* The port lies at the same place in an IPv6 address. */
        address->port = ntohs(((struct sockaddr_in *)found->ai_addr)->sin_port);
    }
    if (problem == 0)
        freeaddrinfo(found);
    return listener;
}
