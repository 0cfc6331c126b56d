#include "common/http_access.h"

#include "common/address.h"

#include <string.h>
#include <strings.h>

bool http_access_is_same_origin(const char *origin, const char *host)
{
    static const char SCHEME[] = "http://";
    return origin != NULL && host != NULL && strncmp(origin, SCHEME, strlen(SCHEME)) == 0 &&
           strcasecmp(origin + strlen(SCHEME), host) == 0;
}

bool http_access_is_loopback_host(const char *host)
{
    net_address address;
    return host != NULL && address_parse(host, 0, &address) && address_is_loopback(address.host);
}

/* Takes the same time wherever the two differ, so an attacker cannot guess a byte at a time. */
static bool equals_in_constant_time(const char *offered, const char *secret)
{
    size_t length = strlen(secret);
    if (strlen(offered) != length)
        return false;
    unsigned difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(offered[i] ^ secret[i]);
    return difference == 0;
}

bearer_result http_access_check_bearer(const char *authorization, const char *token)
{
    static const char SCHEME[] = "Bearer ";
    if (authorization == NULL || strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return BEARER_MISSING;
    const char *offered = authorization + strlen(SCHEME);
    offered += strspn(offered, " \t");
    return equals_in_constant_time(offered, token) ? BEARER_VALID : BEARER_WRONG;
}
