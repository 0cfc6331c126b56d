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
} redlock_addresses;

/* Reads URL,URL,URL. `error` names a URL by its position, because its text may hold a password. */
bool redlock_addresses_parse(const char *text, redlock_addresses *addresses,
                             char error[MESSAGE_SIZE]);
