/* Stands in for DNS. A test that includes this in one file gets these names, and no others:
 *
 *     redis.test, other.test   127.0.0.1
 *     three.test               127.0.0.2, 127.0.0.3, 127.0.0.1
 *     reversed.test            127.0.0.1, 127.0.0.2
 *     hanging.test             no answer, until names_released is set */
#pragma once

#include "common/clock.h"
#include "common/text.h"

#include <dlfcn.h>
#include <netdb.h>
#include <stdatomic.h>
#include <string.h>

static atomic_bool names_released;

/* The parameters have the names that <netdb.h> gives them. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    static const char *const RECORDS[][2] = {
        {"redis.test", "127.0.0.1"},    {"other.test", "127.0.0.1"}, {"three.test", "127.0.0.2"},
        {"three.test", "127.0.0.3"},    {"three.test", "127.0.0.1"}, {"reversed.test", "127.0.0.1"},
        {"reversed.test", "127.0.0.2"},
    };
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo literal = {.ai_flags = AI_NUMERICHOST, .ai_socktype = req->ai_socktype};
    while (strcmp(name, "hanging.test") == 0 && !names_released)
        clock_sleep_ms(1);
    struct addrinfo **end = pai;
    for (size_t i = 0; i < COUNT(RECORDS); i++) {
        if (strcmp(name, RECORDS[i][0]) == 0 && real(RECORDS[i][1], service, &literal, end) == 0)
            end = &(*end)->ai_next;
    }
    return end != pai ? 0 : real(name, service, &literal, pai);
}
