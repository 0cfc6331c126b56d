#include "api/routes.h"

#include "api/access.h"
#include "api/handlers.h"
#include "api/media.h"
#include "api/reply.h"

#include <string.h>

typedef struct {
    const char *method;
    const char *pattern; /* A * stands for one segment. */
    void (*handle)(request *request);
    enum { AUDIENCE_ANYONE, AUDIENCE_MONITOR, AUDIENCE_ADMIN } audience;
    const char *query[3];
} endpoint;

static const char CLAIMS_PATH[] = "/reimbursement";
static const char LAB_PREFIX[] = "/lab/";

static const endpoint ENDPOINTS[] = {
    {"POST", CLAIMS_PATH, claims_handle_post, AUDIENCE_ANYONE, {"variant"}},
    {"GET", "/budgets/*", budgets_handle_get, AUDIENCE_ANYONE, {NULL}},
    {"PUT", "/budgets/*", budgets_handle_put, AUDIENCE_ADMIN, {NULL}},
    {"GET", "/budgets/*/ledger", ledger_handle_get, AUDIENCE_ANYONE, {"after", "limit"}},
    {"GET", "/budgets/*/grants", ledger_handle_grants, AUDIENCE_ANYONE, {"after", "limit"}},
    {"GET", "/variants", status_handle_variants, AUDIENCE_ANYONE, {NULL}},
    {"GET", "/openapi.yaml", status_handle_openapi, AUDIENCE_ANYONE, {NULL}},
    {"GET", "/healthz", status_handle_health, AUDIENCE_MONITOR, {NULL}},
    {"GET", "/readyz", status_handle_readiness, AUDIENCE_MONITOR, {NULL}},
    {"GET", "/metrics", status_handle_metrics, AUDIENCE_MONITOR, {NULL}},
    {"GET", "/lab/traces/*", traces_handle_get, AUDIENCE_ADMIN, {NULL}},
    {"DELETE", "/lab/traces/*", traces_handle_delete, AUDIENCE_ADMIN, {NULL}},
    {"POST", "/lab/traces/*/step", traces_handle_step, AUDIENCE_ADMIN, {NULL}},
    {"POST", "/lab/traces/*/go", traces_handle_go, AUDIENCE_ADMIN, {NULL}},
};

/* Sets `segment` and `length` to the part of the path that * matched. A final slash is ignored. */
static bool matches(const char *pattern, const char *path, const char **segment, size_t *length)
{
    *segment = path;
    *length = 0;
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '*') {
            *segment = path;
            path += *length = strcspn(path, "/");
        } else if (*pattern != *path++) {
            return false;
        }
    }
    return path[*path == '/'] == '\0';
}

/* Each of the article's numbered routes is an alias of /reimbursement with a fixed variant. */
static const variant *variant_of_alias(const char *path)
{
    const char *segment;
    size_t length;
    for (const variant *each = VARIANTS; each < VARIANTS + VARIANT_COUNT; each++) {
        if (each->route != NULL && strcmp(each->route, CLAIMS_PATH) != 0 &&
            matches(each->route, path, &segment, &length))
            return each;
    }
    return NULL;
}

static void handle(request *request, const endpoint *endpoint, const char *segment, size_t length)
{
    request->is_probe = endpoint->audience == AUDIENCE_MONITOR;
    if (!access_check_origin(request) ||
        (endpoint->audience == AUDIENCE_ADMIN && !access_check_admin(request)))
        return;
    char error[MESSAGE_SIZE];
    if (request->body_too_large)
        reply_problem(request, PROBLEM_TOO_LARGE, "the body may have %d bytes at most",
                      MAX_BODY_BYTES);
    else if (!media_check_body(request, error))
        reply_problem(request, PROBLEM_WRONG_ENCODING, "%s", error);
    else if (!request_decode_segment(segment, length, request->segment))
        reply_problem(request, PROBLEM_INVALID,
                      "the kmcode or name in the path is too long, or has %%00");
    else if (!request_check_query(request, endpoint->query, error))
        reply_problem(request, PROBLEM_INVALID, "%s", error);
    else if (request->app->draining)
        reply_problem(request, PROBLEM_UNAVAILABLE, "this node is shutting down");
    else
        endpoint->handle(request);
}

void routes_dispatch(request *request)
{
    if (strncmp(request->path, LAB_PREFIX, strlen(LAB_PREFIX)) == 0 && !request->app->flags.lab) {
        reply_problem(request, PROBLEM_NOT_FOUND, "the lab's routes need reimbursed --lab");
        return;
    }
    request->route_variant = variant_of_alias(request->path);
    const char *path = request->route_variant != NULL ? CLAIMS_PATH : request->path;
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;

    char allowed[64] = "";
    for (const endpoint *each = ENDPOINTS; each < ENDPOINTS + COUNT(ENDPOINTS); each++) {
        const char *segment;
        size_t length;
        if (!matches(each->pattern, path, &segment, &length))
            continue;
        if (strcmp(each->method, method) == 0) {
            handle(request, each, segment, length);
            return;
        }
        text_append(allowed, sizeof allowed, "%s%s", *allowed ? ", " : "",
                    strcmp(each->method, "GET") == 0 ? "GET, HEAD" : each->method);
    }
    if (*allowed == '\0') {
        reply_problem(request, PROBLEM_NOT_FOUND,
                      "no such route; try POST /reimbursement, /budgets/{kmcode} or /variants");
        return;
    }
    reply_problem(request, PROBLEM_WRONG_METHOD, "this route takes %s", allowed);
    reply_header(request, "Allow", allowed);
}
