#include "api/routes.h"

#include "api/access.h"
#include "api/reply.h"

#include <string.h>

typedef struct {
    const char *method;
    const char *pattern; /* A * stands for one segment. */
    void (*handle)(request *request);
    enum { ANYONE, MONITOR, ADMIN } audience;
    const char *query[3];
} endpoint;

static const char CLAIMS[] = "/reimbursement";
static const char LAB[] = "/lab/";

static const endpoint ENDPOINTS[] = {
    {"POST", CLAIMS, post_reimbursement, ANYONE, {"variant"}},
    {"GET", "/budgets/*", get_budget, ANYONE, {NULL}},
    {"PUT", "/budgets/*", put_budget, ADMIN, {NULL}},
    {"GET", "/budgets/*/ledger", get_ledger, ANYONE, {"after", "limit"}},
    {"GET", "/variants", get_variants, ANYONE, {NULL}},
    {"GET", "/openapi.yaml", get_openapi, ANYONE, {NULL}},
    {"GET", "/healthz", get_health, MONITOR, {NULL}},
    {"GET", "/readyz", get_readiness, MONITOR, {NULL}},
    {"GET", "/metrics", get_metrics, MONITOR, {NULL}},
    {"GET", "/lab/traces/*", get_trace, ADMIN, {NULL}},
    {"DELETE", "/lab/traces/*", delete_trace, ADMIN, {NULL}},
    {"POST", "/lab/traces/*/step", post_trace_step, ADMIN, {NULL}},
    {"POST", "/lab/traces/*/go", post_trace_go, ADMIN, {NULL}},
};

/* Leaves the span of the * in `segment` and `length`. A slash at the end makes no difference. */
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

/* The article's numbered routes are /reimbursement with the variant chosen. */
static const variant *variant_of_alias(const char *path)
{
    const char *segment;
    size_t length;
    for (const variant *each = VARIANTS; each < VARIANTS + VARIANT_COUNT; each++) {
        if (each->route != NULL && strcmp(each->route, CLAIMS) != 0 &&
            matches(each->route, path, &segment, &length))
            return each;
    }
    return NULL;
}

static void handle(request *request, const endpoint *endpoint, const char *segment, size_t length)
{
    request->is_probe = endpoint->audience == MONITOR;
    if (!access_check_origin(request) ||
        (endpoint->audience == ADMIN && !access_check_admin(request)))
        return;
    char error[MESSAGE_SIZE];
    if (request->body_too_large)
        reply_problem(request, TOO_LARGE, "the body may have %d bytes at most", MAX_BODY_BYTES);
    else if (!segment_decode(segment, length, request->segment))
        reply_problem(request, INVALID, "the kmcode or name in the path is too long, or has %%00");
    else if (!request_check_query(request, endpoint->query, error))
        reply_problem(request, INVALID, "%s", error);
    else if (request->app->draining)
        reply_problem(request, UNAVAILABLE, "this node is shutting down");
    else
        endpoint->handle(request);
}

void route(request *request)
{
    if (strncmp(request->path, LAB, strlen(LAB)) == 0 && !request->app->flags.lab) {
        reply_problem(request, NOT_FOUND, "the lab's routes need reimbursed --lab");
        return;
    }
    request->route_variant = variant_of_alias(request->path);
    const char *path = request->route_variant != NULL ? CLAIMS : request->path;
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
        reply_problem(request, NOT_FOUND,
                      "no such route; try POST /reimbursement, /budgets/{kmcode} or /variants");
        return;
    }
    reply_problem(request, WRONG_METHOD, "this route takes %s", allowed);
    reply_header(request, "Allow", allowed);
}
