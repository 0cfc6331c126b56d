#include "clients/postgres/connection.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PREPARED = 32, CANCEL_CHECK_MS = 100 };

struct pg_connection {
    PGconn *session;
    int64_t timeout_ms;
    const pg_statement *prepared[MAX_PREPARED];
    size_t prepared_count;
};

/* What one call has to wait for its answers. */
typedef struct {
    PGconn *session;
    operation *op;
    int64_t deadline_ms;
    bool may_be_cancelled;
} exchange;

/* libpq's messages have several lines. The first one has the cause. */
static void fail(operation *op, failure failure, const char *message)
{
    OPERATION_FAIL(op, failure, "PostgreSQL: %.*s", (int)strcspn(message, "\n"), message);
}

int64_t pg_timeout(int64_t duration_ms)
{
    return duration_ms > INT_MAX ? 0 : max(duration_ms, 1);
}

/* libpq would take the rest of such a password for the host or the database, and name it in its
 * messages. */
static bool has_unescaped_password(const char *address)
{
    if (strncmp(address, "postgres", strlen("postgres")) != 0 || strstr(address, "://") == NULL)
        return false;
    const char *user = strstr(address, "://") + strlen("://");
    const char *rest = user + strcspn(user, "@/");
    rest += *rest == '@';
    return memchr(rest, '@', strcspn(rest, "?")) != NULL;
}

bool pg_check_address(const char *address, char error[MESSAGE_SIZE])
{
    if (strncmp(address, "jdbc:", strlen("jdbc:")) == 0)
        return FAIL(error, "leave out \"jdbc:\" at its start");
    if (has_unescaped_password(address))
        return FAIL(error, "in a name or a password, write @ as %%40 and / as %%2F");
    char *why = NULL;
    PQconninfoOption *options = PQconninfoParse(address, &why);
    if (options == NULL) {
        EXPLAIN(error, "use postgresql://USER:PASSWORD@HOST:PORT/DATABASE");
        /* libpq's reason quotes the address. */
        if (why != NULL && strchr(address, '@') == NULL && strstr(address, "password") == NULL)
            text_append(error, MESSAGE_SIZE, " (%s)", text_trim(why));
    }
    PQfreemem(why);
    PQconninfoFree(options);
    return options != NULL;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

pg_connection *pg_connect(const char *address, int64_t timeout_ms, operation *op)
{
    /* The address overrides the settings before it. */
    PGconn *session = PQconnectdbParams(
        ARGV("connect_timeout", "keepalives_idle", "fallback_application_name", "dbname",
             "client_encoding"),
        ARGV(DECIMAL((timeout_ms + 999) / 1000), "30", "overspend", address, "UTF8"), true);
    pg_connection *connection = malloc(sizeof *connection);
    if (connection == NULL || PQstatus(session) != CONNECTION_OK) {
        fail(op, FAILURE_NOT_SENT,
             connection == NULL || session == NULL ? "out of memory" : PQerrorMessage(session));
        free(connection);
        PQfinish(session);
        return NULL;
    }
    PQsetNoticeProcessor(session, ignore_notice, NULL);
    PQsetnonblocking(session, true); /* Or a frozen server could block a long send for ever. */
    *connection = (pg_connection){.session = session, .timeout_ms = timeout_ms};
    return connection;
}

void pg_disconnect(pg_connection *connection)
{
    if (connection != NULL)
        PQfinish(connection->session);
    free(connection);
}

static bool is_ready_for(const PGconn *session, short events, int64_t wait_ms)
{
    struct pollfd socket = {.fd = PQsocket(session), .events = events};
    return poll(&socket, 1, (int)min(wait_ms, INT_MAX)) > 0;
}

/* Reads what the server sent unasked. Usually that is why it has ended the session. */
static bool is_open(PGconn *session)
{
    while (PQstatus(session) == CONNECTION_OK && is_ready_for(session, POLLIN, 0))
        PQconsumeInput(session);
    return PQstatus(session) == CONNECTION_OK;
}

bool pg_is_idle(pg_connection *connection)
{
    return PQtransactionStatus(connection->session) == PQTRANS_IDLE && is_open(connection->session);
}

/* True once PQgetResult will not block. */
static bool await_input(const exchange *exchange)
{
    while (PQisBusy(exchange->session)) {
        int64_t left_ms = exchange->deadline_ms - clock_ms();
        if (exchange->may_be_cancelled)
            left_ms = min(left_ms, CANCEL_CHECK_MS);
        short events = PQflush(exchange->session) == 1 ? POLLIN | POLLOUT : POLLIN;
        /* It looks even after the deadline, since this process may have been paused. */
        if (is_ready_for(exchange->session, events, max(left_ms, 0))) {
            if (!PQconsumeInput(exchange->session))
                break;
        } else if (left_ms <= 0 ||
                   (exchange->may_be_cancelled && operation_is_cancelled(exchange->op))) {
            return false;
        }
    }
    return true;
}

/* Only an ERROR shows that the statement was rolled back. A FATAL one, or an error of libpq's own,
 * can come after the commit. */
static pg_result take_error(const exchange *exchange, PGresult *answer)
{
    const char *severity = PQresultErrorField(answer, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *message = PQresultErrorField(answer, PG_DIAG_MESSAGE_PRIMARY);
    const char *sqlstate = PQresultErrorField(answer, PG_DIAG_SQLSTATE);
    bool refused = severity != NULL && sqlstate != NULL && strcmp(severity, "ERROR") == 0;
    bool ended = !refused && (severity != NULL || PQstatus(exchange->session) != CONNECTION_OK);
    fail(exchange->op, refused ? FAILURE_REFUSED : FAILURE_UNKNOWN,
         message != NULL ? message : PQerrorMessage(exchange->session));
    pg_result result = {.error = ended ? PG_SESSION_ENDED : PG_OTHER_ERROR};
    if (refused)
        result.error = pg_error_of(sqlstate);
    PQclear(answer);
    return result;
}

/* Returns the first error, or else the last result. It reads to the very end, because the server
 * sends a statement's rows before it commits. */
static pg_result await_answer(const exchange *exchange)
{
    pg_result result = {0};
    while (await_input(exchange)) {
        bool is_broken = PQstatus(exchange->session) != CONNECTION_OK;
        PGresult *answer = PQgetResult(exchange->session);
        if (answer == NULL && !is_broken)
            return result;
        pg_result_free(&result);
        ExecStatusType status = PQresultStatus(answer);
        if (result.error != PG_OK)
            PQclear(answer);
        else if (!is_broken && (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK))
            result.rows = answer;
        else
            result = take_error(exchange, answer);
        if (is_broken)
            return result;
    }
    pg_result_free(&result);
    if (result.error != PG_OK)
        return result;
    fail(exchange->op, FAILURE_UNKNOWN, "it did not answer in time");
    return (pg_result){.error = PG_OTHER_ERROR};
}

static pg_result send_failed(const exchange *exchange, failure failure)
{
    bool ended = PQstatus(exchange->session) != CONNECTION_OK;
    fail(exchange->op, failure,
         ended ? "the session has ended" : PQerrorMessage(exchange->session));
    return (pg_result){.error = ended ? PG_SESSION_ENDED : PG_OTHER_ERROR};
}

static bool needs_preparing(const pg_connection *connection, const pg_statement *statement)
{
    for (size_t i = 0; i < connection->prepared_count; i++) {
        if (connection->prepared[i] == statement)
            return false;
    }
    return statement->name != NULL;
}

/* Everything that must happen before the statement is sent. */
static pg_result make_ready(pg_connection *connection, const exchange *exchange,
                            const pg_statement *statement)
{
    PGconn *session = connection->session;
    if (PQtransactionStatus(session) == PQTRANS_ACTIVE) { /* An earlier call timed out. */
        pg_result earlier = await_answer(exchange);
        pg_result_free(&earlier);
        if (PQtransactionStatus(session) == PQTRANS_ACTIVE)
            return earlier;
    }
    if (!is_open(session))
        return send_failed(exchange, FAILURE_NOT_SENT);
    if (!needs_preparing(connection, statement))
        return (pg_result){0};

    if (connection->prepared_count == MAX_PREPARED ||
        !PQsendPrepare(session, statement->name, statement->sql, 0, NULL))
        return send_failed(exchange, FAILURE_NOT_SENT);
    pg_result prepared = await_answer(exchange);
    pg_result_free(&prepared);
    if (prepared.error == PG_OK)
        connection->prepared[connection->prepared_count++] = statement;
    return prepared;
}

static bool send_call(PGconn *session, const pg_call *call)
{
    const pg_statement *statement = call->statement;
    int count = call->values != NULL ? (int)string_list_length(call->values) : 0;
    if (statement->name != NULL)
        return PQsendQueryPrepared(session, statement->name, count, call->values, NULL, NULL, 0);
    if (count > 0)
        return PQsendQueryParams(session, statement->sql, count, NULL, call->values, NULL, NULL, 0);
    return PQsendQuery(session, statement->sql);
}

pg_result pg_execute(pg_connection *connection, operation *op, const pg_call *call)
{
    int64_t timeout_ms = operation_timeout_ms(op, connection->timeout_ms);
    exchange exchange = {.session = connection->session,
                         .op = op,
                         .deadline_ms = clock_ms() + timeout_ms + call->wait_ms,
                         .may_be_cancelled = call->wait_ms > 0};
    pg_result result = make_ready(connection, &exchange, call->statement);
    if (result.error != PG_OK) {
        if (op->failure == FAILURE_UNKNOWN)
            op->failure = FAILURE_NOT_SENT;
        return result;
    }
    op->failure = FAILURE_NONE;
    return send_call(connection->session, call) ? await_answer(&exchange)
                                                : send_failed(&exchange, FAILURE_UNKNOWN);
}

bool pg_execute_sql(pg_connection *connection, operation *op, const char *sql)
{
    pg_result result = pg_execute(connection, op, &(pg_call){.statement = SQL(sql)});
    pg_result_free(&result);
    return result.error == PG_OK;
}
