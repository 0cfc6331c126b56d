/* Finds the socket addresses of a host, within a deadline. */
#pragma once

#include "common/address.h"

#include <sys/socket.h>

enum { LOOKUP_MAX_ENDPOINTS = 32 };

typedef struct {
    struct sockaddr_storage address;
    socklen_t length;
} endpoint;

typedef struct {
    endpoint each[LOOKUP_MAX_ENDPOINTS];
    size_t count;
} endpoint_list;

/* Returns NULL if it found at least one, and otherwise the reason. */
const char *lookup_endpoints(const net_address *address, int64_t deadline_ms, endpoint_list *found);
