#include "api/access.h"

#include "api/reply.h"
#include "common/http_access.h"

bool access_check_origin(request *request)
{
    const char *origin = request_header(request, "Origin");
    const char *host = request_header(request, "Host");
    if (origin == NULL ||
        (http_access_is_same_origin(origin, host) && http_access_is_loopback_host(host)))
        return true;
    reply_problem(request, PROBLEM_FORBIDDEN,
                  "the Origin header names another site, and web pages may not call this service");
    return false;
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
    bearer_result bearer =
        http_access_check_bearer(request_header(request, "Authorization"), flags->admin_token);
    if (bearer == BEARER_VALID)
        return true;
    reply_problem(request, PROBLEM_NO_TOKEN,
                  "%s. Send Authorization: Bearer <REIMBURSED_ADMIN_TOKEN>",
                  bearer == BEARER_WRONG ? "the token is wrong" : "this needs the admin token");
    reply_header(request, "WWW-Authenticate", "Bearer");
    return false;
}
