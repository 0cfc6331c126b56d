#include "api/access.h"

#include "api/reply.h"
#include "common/listen.h"
#include "common/secret.h"

#include <string.h>
#include <strings.h>

/* Equal names are not enough: a site can point its own name at this machine. */
static bool is_own_origin(const char *origin, const char *host)
{
    static const char SCHEME[] = "http://";
    net_address address;
    return host != NULL && strncmp(origin, SCHEME, strlen(SCHEME)) == 0 &&
           strcasecmp(origin + strlen(SCHEME), host) == 0 && address_parse(host, 0, &address) &&
           address_is_loopback(address.host);
}

bool access_check_origin(request *request)
{
    const char *origin = request_header(request, "Origin");
    if (origin == NULL || is_own_origin(origin, request_header(request, "Host")))
        return true;
    reply_problem(request, PROBLEM_FORBIDDEN,
                  "the Origin header names another site, and web pages may not call this service");
    return false;
}

static const char *bearer_token(const request *request)
{
    static const char BEARER[] = "Bearer ";
    const char *header = request_header(request, "Authorization");
    if (header == NULL || strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return NULL;
    header += strlen(BEARER);
    return header + strspn(header, " \t");
}

bool access_check_admin(request *request)
{
    const flags *flags = &request->app->flags;
    if (flags->admin_token == NULL) {
        if (address_is_loopback(flags->listen.host))
            return true;
        reply_problem(request, PROBLEM_FORBIDDEN,
                      "this is off, because the service listens beyond loopback without a token. "
                      "Start it with REIMBURSED_ADMIN_TOKEN set");
        return false;
    }
    const char *offered = bearer_token(request);
    if (offered != NULL && secret_matches(offered, flags->admin_token))
        return true;
    reply_problem(request, PROBLEM_NO_TOKEN,
                  "%s. Send Authorization: Bearer <REIMBURSED_ADMIN_TOKEN>",
                  offered != NULL ? "the token is wrong" : "this needs the admin token");
    reply_header(request, "WWW-Authenticate", "Bearer");
    return false;
}
