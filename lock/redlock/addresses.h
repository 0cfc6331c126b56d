/* Where Redlock's servers are. */
#pragma once

#include "clients/redis/url.h"

enum { MIN_VOTERS = 3, MAX_VOTERS = 15 };

typedef struct {
    int count;
    struct {
        net_address address;
        redis_login login;
    } each[MAX_VOTERS];
} addresses;

/* Reads URL,URL,URL. `error` names a URL by its place, because its text may hold a password. */
bool addresses_parse(const char *text, addresses *addresses, char error[MESSAGE_SIZE]);
