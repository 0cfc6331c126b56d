/* Addresses to listen on, for the service and for the lab's page. */
#pragma once

#include "common/address.h"

/* HOST:PORT, HOST, or a port alone, which means loopback. */
bool listen_parse_address(const char *text, int default_port, net_address *address);
/* Returns the socket, or -1. Fills in the port if it was 0. */
int listen_open(net_address *address, char error[MESSAGE_SIZE]);
