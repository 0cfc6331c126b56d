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

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name,misc-definitions-in-headers)
 */
int getaddrinfo(const char *name, const char *port, const struct addrinfo *hints,
                struct addrinfo **list)
{
    static const char *const RECORDS[][2] = {
        {"redis.test", "127.0.0.1"},    {"other.test", "127.0.0.1"}, {"three.test", "127.0.0.2"},
        {"three.test", "127.0.0.3"},    {"three.test", "127.0.0.1"}, {"reversed.test", "127.0.0.1"},
        {"reversed.test", "127.0.0.2"},
    };
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo literal = {.ai_flags = AI_NUMERICHOST, .ai_socktype = hints->ai_socktype};
    while (strcmp(name, "hanging.test") == 0 && !names_released)
        clock_sleep_ms(1);
    struct addrinfo **end = list;
    for (size_t i = 0; i < COUNT(RECORDS); i++) {
        if (strcmp(name, RECORDS[i][0]) == 0 && real(RECORDS[i][1], port, &literal, end) == 0)
            end = &(*end)->ai_next;
    }
    return end != list ? 0 : real(name, port, &literal, list);
}
