/* Where a Redis is, and how to log in to it. */
#pragma once

#include "common/address.h"

enum { URL_MAX_HOSTS = 16, URL_PART_SIZE = 256 };

typedef struct {
    char user[URL_PART_SIZE];
    char password[URL_PART_SIZE];
    int database;
    bool needs_master;
} redis_login;

typedef struct {
    enum { URL_SINGLE, URL_SENTINEL, URL_CLUSTER } topology;
    net_address hosts[URL_MAX_HOSTS];
    size_t host_count;
    redis_login login;
    char master_name[URL_PART_SIZE];
} redis_url;

/* `error` never repeats any of `text`, which may hold a password. */
bool redis_url_parse(const char *text, redis_url *url, char error[MESSAGE_SIZE]);
