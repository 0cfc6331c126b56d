#include "lab/page/server.h"

#include "common/http_access.h"
#include "common/listen.h"
#include "lab/messages/language.h"
#include "lab/messages/message.h"
#include "lab/page/api.h"
#include "lab/page/embedded.h"
#include "lab/processes/harness.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BODY_BYTES = 16 * 1024, MAX_CONNECTIONS = 32, IDLE_SECONDS = 120 };

typedef struct {
    const char *method, *path;
    api_call *call;
} route;

static const route PAGE_ROUTES[] = {
    {"GET", "/api/catalog", api_catalog},   {"GET", "/api/load", api_load},
    {"POST", "/api/load", api_start_load},  {"POST", "/api/stage", api_stage},
    {"POST", "/api/search", api_search},    {"GET", "/api/search", api_search_progress},
    {"POST", "/api/stop", api_stop_search}, {"POST", "/api/cell", api_cell},
    {"POST", "/api/restart", api_restart},  {0},
};

static const route WORKER_ROUTES[] = {
    {"POST", "/worker/stage", api_play_stage},
    {"POST", "/worker/search", api_run_search},
    {"GET", "/worker/search", api_count_schedules},
    {"POST", "/worker/cell", api_play_cell},
    {0},
};

static const struct {
    const char *ending, *type;
} TYPES[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const route *routes;
static const char *access_token;

/* One request, while it is being received and answered. */
typedef struct {
    struct MHD_Connection *connection;
    char body[MAX_BODY_BYTES + 1];
    size_t length;
} exchange;

static enum MHD_Result answer_with(const exchange *exchange, unsigned status, const char *type,
                                   const char *text)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);
    if (response == NULL)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Referrer-Policy", "same-origin");
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
    enum MHD_Result result = MHD_queue_response(exchange->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer_json(const exchange *exchange, unsigned status, cJSON *document)
{
    char *text = cJSON_PrintUnformatted(document);
    enum MHD_Result result =
        text ? answer_with(exchange, status, "application/json", text) : MHD_NO;
    free(text);
    cJSON_Delete(document);
    return result;
}

static enum MHD_Result refuse(const exchange *exchange, unsigned status, const char *detail)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "detail", detail);
    return answer_json(exchange, status, document);
}

static const char *header(const exchange *exchange, const char *name)
{
    const char *value = MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
    return value != NULL ? value : "";
}

static const char *argument(const exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_GET_ARGUMENT_KIND, name);
}

/* Refuses other sites. If no token guards the page, the Host must also be a loopback name. */
static bool is_own_origin(const exchange *exchange)
{
    const char *host = header(exchange, "Host");
    const char *origin = header(exchange, "Origin");
    return (*origin == '\0' || http_access_is_same_origin(origin, host)) &&
           (*access_token != '\0' || http_access_is_loopback_host(host));
}

static enum MHD_Result call_api(const exchange *exchange, api_call *call)
{
    if (*access_token != '\0' &&
        http_access_check_bearer(header(exchange, "Authorization"), access_token) != BEARER_VALID)
        return refuse(exchange, MHD_HTTP_UNAUTHORIZED, MESSAGE("break_needs_token"));
    if (exchange->length > MAX_BODY_BYTES)
        return refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE, MESSAGE("break_too_large"));
    char error[MESSAGE_SIZE];
    cJSON *request = cJSON_Parse(exchange->body);
    const catalog *catalog = api_catalog_of(argument(exchange, "store"), error);
    cJSON *reply = catalog != NULL ? call(catalog, request, error) : NULL;
    cJSON_Delete(request);
    return reply != NULL ? answer_json(exchange, MHD_HTTP_OK, reply)
                         : refuse(exchange, MHD_HTTP_BAD_REQUEST, error);
}

static enum MHD_Result dispatch(const exchange *exchange, const char *method, const char *path)
{
    language_set_for_thread(argument(exchange, "lang"));
    if (!is_own_origin(exchange))
        return refuse(exchange, MHD_HTTP_FORBIDDEN, MESSAGE("break_other_origin"));
    /* Without the token, so the page can say that it lacks one. */
    if (strcmp(path, "/messages") == 0)
        return answer_json(exchange, MHD_HTTP_OK, messages_to_json());
    for (const route *each = routes; each->path != NULL; each++) {
        if (strcmp(method, each->method) == 0 && strcmp(path, each->path) == 0)
            return call_api(exchange, each->call);
    }
    const char *name = *path == '/' && path[1] != '\0' ? path + 1 : "index.html";
    for (size_t i = 0; i < COUNT(TYPES) && embedded_web_file(name) != NULL; i++) {
        if (strcmp(strrchr(name, '.'), TYPES[i].ending) == 0)
            return answer_with(exchange, MHD_HTTP_OK, TYPES[i].type, embedded_web_file(name));
    }
    return refuse(exchange, MHD_HTTP_NOT_FOUND, MESSAGE("break_no_such_page"));
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_length, void **state)
{
    (void)context, (void)version;
    exchange *exchange = *state;
    if (exchange == NULL) {
        *state = exchange = harness_allocate(1, sizeof *exchange);
        exchange->connection = connection;
        return MHD_YES;
    }
    if (*upload_length == 0)
        return dispatch(exchange, method, path);
    if (exchange->length + *upload_length <= MAX_BODY_BYTES)
        memcpy(exchange->body + exchange->length, upload, *upload_length);
    exchange->length += *upload_length;
    *upload_length = 0;
    return MHD_YES;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    (void)context, (void)connection, (void)why;
    free(*state);
}

int page_server_start(const net_address *address, const char *token, bool is_worker)
{
    routes = is_worker ? WORKER_ROUTES : PAGE_ROUTES;
    access_token = token;
    net_address bound = *address;
    char error[MESSAGE_SIZE];
    int socket = listen_open(&bound, error);
    if (socket < 0)
        harness_fail("%s", error);
    /* clang-format off */
    if (MHD_start_daemon(
            MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, 0, NULL, NULL,
            on_request, NULL,
            MHD_OPTION_LISTEN_SOCKET, socket,
            MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
            MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
            MHD_OPTION_END) == NULL)
        harness_fail("the HTTP server did not start: out of threads or memory");
    /* clang-format on */
    return bound.port;
}
