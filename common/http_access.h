/* The checks on request headers from which the service and the lab's page build their access
 * rules. A header that was not sent is NULL. */
#pragma once

#include <stdbool.h>

/* Whether the Origin header names the same site as the Host header. */
bool http_access_is_same_origin(const char *origin, const char *host);

/* Whether the Host header is a loopback name. Another site can point its own name at this machine
 * (DNS rebinding). Its pages are then the same origin, and only this check keeps them out. */
bool http_access_is_loopback_host(const char *host);

typedef enum { BEARER_MISSING, BEARER_WRONG, BEARER_VALID } bearer_result;

/* Compares the token in an "Authorization: Bearer ..." header with `token`. */
bearer_result http_access_check_bearer(const char *authorization, const char *token);
