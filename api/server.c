#include "api/server.h"

#include "api/log.h"
#include "api/reply.h"
#include "api/routes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* This many connections over --max-connections get a 503. Any more are closed unanswered. */
    SPARE_CONNECTIONS = 64,
    MAX_DISCARDED_BYTES = 1024 * 1024,
    /* A connection's buffer for headers. Kept small: libmicrohttpd zeroes it for each request. */
    CONNECTION_BYTES = 16 * 1024,
    THREAD_STACK_BYTES = 512 * 1024,
    DRAIN_POLL_MS = 5,
};

struct http_server {
    app *app;
    struct MHD_Daemon *daemon;
    char id_prefix[UUID_STR_LEN];
    atomic_int_fast64_t request_count;
    atomic_int unanswered; /* Requests that reached a handler and whose reply is not yet sent. */
};

/* The state of one connection. A connection has one request at a time. */
typedef struct {
    bool over_limit; /* It was opened when --max-connections had been reached. */
    request request;
} client;

static client *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static request *request_begin(http_server *server, struct MHD_Connection *connection,
                              const char *method, const char *path)
{
    client *client = client_of(connection);
    if (client == NULL)
        return NULL;
    request *request = &client->request;
    *request = (struct request){.app = server->app,
                                .connection = connection,
                                .began_us = clock_us(),
                                .method = method,
                                .path = path};
    text_join(request->id, sizeof request->id,
              ARGV(server->id_prefix, DECIMAL(++server->request_count)));
    const char *length = request_header(request, "Content-Length");
    request->body_too_large = length != NULL && strtoull(length, NULL, 10) > MAX_BODY_BYTES;
    return request;
}

/* libmicrohttpd cannot reply during an upload, so the rest of a chunked body that is too large is
 * read and discarded. Returns false if the connection must be closed. */
static bool append_to_body(request *request, const char *bytes, size_t length)
{
    request->body_too_large |= request->body_length + length > MAX_BODY_BYTES;
    if (request->body_too_large)
        return (request->body_length += length) <= MAX_DISCARDED_BYTES;
    char *body = realloc(request->body, request->body_length + length + 1);
    if (body == NULL)
        return false;
    memcpy(body + request->body_length, bytes, length);
    request->body = body;
    request->body_length += length;
    body[request->body_length] = '\0';
    return true;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    (void)connection;
    app *app = context;
    client *client = *state;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        app->metrics.connections -= client != NULL && !client->over_limit;
        free(client);
    } else if ((*state = client = malloc(sizeof *client)) != NULL) {
        client->over_limit = app->metrics.connections >= app->flags.max_connections;
        app->metrics.connections += !client->over_limit;
    }
}

static void answer(request *request)
{
    if (!client_of(request->connection)->over_limit) {
        routes_dispatch(request);
    } else {
        reply_problem(request, PROBLEM_UNAVAILABLE,
                      "nothing was changed. This node has %s connections open (--max-connections)",
                      DECIMAL(request->app->flags.max_connections));
        reply_header(request, "Connection", "close");
    }
    log_request(request);
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_length, void **state)
{
    (void)version;
    http_server *server = context;
    request *request = *state;
    if (request == NULL) {
        if ((*state = request = request_begin(server, connection, method, path)) == NULL)
            return MHD_NO;
        if (!request->body_too_large)
            return MHD_YES;
    } else if (*upload_length > 0) {
        bool taken = append_to_body(request, upload, *upload_length);
        *upload_length = 0;
        return taken ? MHD_YES : MHD_NO;
    }
    server->unanswered++;
    answer(request);
    return MHD_queue_response(connection, request->status, request->response);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    (void)connection, (void)why;
    http_server *server = context;
    request *request = *state;
    if (request == NULL)
        return;
    if (request->status != 0)
        server->unanswered--;
    MHD_destroy_response(request->response);
    free(request->body);
    *state = NULL;
}

/* Turns off libmicrohttpd's URL decoding. If a path were decoded before routing, %2F would split it
 * and %00 would end it early. */
static size_t leave_encoded(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strlen(text);
}

http_server *http_server_start(app *app, int socket)
{
    http_server *server = calloc(1, sizeof *server);
    if (server == NULL)
        return NULL;
    server->app = app;
    char uuid[UUID_STR_LEN];
    random_uuid(uuid);
    snprintf(server->id_prefix, sizeof server->id_prefix, "%.8s%.8s-", uuid, uuid + 24);
    /* The connection threads inherit SCHED_BATCH. With it, a thread that wakes many others is not
     * preempted by each one that it wakes. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server,
        MHD_OPTION_LISTEN_SOCKET, socket,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, app,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_encoded, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)app->flags.max_connections + SPARE_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)app->flags.idle_seconds,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)THREAD_STACK_BYTES,
        MHD_OPTION_END);
    /* clang-format on */
    if (server->daemon != NULL)
        return server;
    free(server);
    return NULL;
}

void http_server_stop(http_server *server)
{
    server->app->draining = true;
    int socket = MHD_quiesce_daemon(server->daemon);
    shutdown(socket, SHUT_RDWR); /* New clients are refused, not left in the backlog. */
    while (server->unanswered > 0)
        clock_sleep_ms(DRAIN_POLL_MS); /* Stopping first would drop their replies. */
    MHD_stop_daemon(server->daemon);
    close(socket);
    free(server);
}
