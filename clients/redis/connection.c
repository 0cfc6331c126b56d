#include "clients/redis/connection.h"

#include "common/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

void connection_close(connection *connection)
{
    redisFree(connection->context);
    connection->context = NULL;
}

static bool fail(connection *connection, const char *what, const char *why)
{
    EXPLAIN(connection->error, "Redis at %s %s: %s", ADDRESS_TEXT(connection->address), what, why);
    connection_close(connection);
    return false;
}

/* Polls once more after the deadline. If this process was frozen, the reply is there by now. */
static bool await(connection *connection, short event, int64_t deadline_ms)
{
    struct pollfd socket = {.fd = connection->context->fd, .events = event};
    for (;;) {
        int64_t left_ms = min(deadline_ms - clock_ms(), INT32_MAX);
        if (poll(&socket, 1, left_ms > 0 ? (int)left_ms : 0) > 0)
            return true;
        if (left_ms <= 0)
            return fail(connection, "did not answer", "timed out");
    }
}

/* hiredis would write(), and a broken pipe would then kill the program with SIGPIPE. */
bool connection_send(connection *connection, const packet *packet, int64_t deadline_ms)
{
    if (packet->out_of_memory)
        return fail(connection, "was sent nothing", "out of memory");
    for (size_t done = 0; done < packet->length;) {
        ssize_t sent = send(connection->context->fd, packet->bytes + done, packet->length - done,
                            MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0)
            done += (size_t)sent;
        else if (errno != EAGAIN && errno != EINTR)
            return fail(connection, "dropped the connection", strerror(errno));
        else if (!await(connection, POLLOUT, deadline_ms))
            return false;
    }
    return true;
}

bool connection_read(connection *connection)
{
    return redisBufferRead(connection->context) == REDIS_OK ||
           fail(connection, "dropped the connection", connection->context->errstr);
}

redisReply *connection_take(connection *connection)
{
    void *reply = NULL;
    if (connection->context != NULL &&
        redisGetReplyFromReader(connection->context, &reply) != REDIS_OK)
        fail(connection, "does not speak like Redis", connection->context->errstr);
    return reply;
}

redisReply *connection_receive(connection *connection, int64_t deadline_ms)
{
    redisReply *reply = connection_take(connection);
    while (reply == NULL && connection->context != NULL && await(connection, POLLIN, deadline_ms) &&
           connection_read(connection))
        reply = connection_take(connection);
    return reply;
}

redisReply *connection_ask(connection *connection, string_list command, int64_t deadline_ms)
{
    packet packet = {0};
    packet_add(&packet, command);
    bool sent = connection_send(connection, &packet, deadline_ms);
    free(packet.bytes);
    return sent ? connection_receive(connection, deadline_ms) : NULL;
}

static bool send_login_command(connection *connection, string_list command, const char *refusal,
                               int64_t deadline_ms)
{
    redisReply *reply = connection_ask(connection, command, deadline_ms);
    bool accepted = reply != NULL && reply->type != REDIS_REPLY_ERROR;
    if (reply != NULL && !accepted) {
        /* A server without AUTH quotes the arguments back, and they hold the password. */
        reply->str[strcspn(reply->str, "'`")] = '\0';
        fail(connection, refusal, reply->str);
    }
    freeReplyObject(reply);
    return accepted;
}

/* A master that comes back as a replica would answer reads from stale data, or from none. */
static bool acts_as_master(connection *connection, int64_t deadline_ms)
{
    redisReply *role = connection_ask(connection, ARGV("ROLE"), deadline_ms);
    if (role == NULL)
        return false;
    const char *name = role->elements > 0 ? role->element[0]->str : NULL;
    bool is_replica = name != NULL && strcmp(name, "master") != 0; /* An ACL may forbid ROLE. */
    freeReplyObject(role);
    return !is_replica || fail(connection, "is no longer the master", "it is a replica");
}

static bool log_in(connection *connection, int64_t deadline_ms)
{
    const redis_login *login = connection->login;
    string_list auth = login->user[0] != '\0' ? ARGV("AUTH", login->user, login->password)
                                              : ARGV("AUTH", login->password);
    if (redis_login_has_credentials(login) &&
        !send_login_command(connection, auth, "refused the user or password in the URL",
                            deadline_ms))
        return false;
    if (login->needs_master && !acts_as_master(connection, deadline_ms))
        return false;
    return login->database == 0 ||
           send_login_command(connection, ARGV("SELECT", DECIMAL(login->database)),
                              "refused the database in the URL", deadline_ms);
}

/* An idle connection becomes readable only when the server has closed it. Without this check, the
 * first command after a restart of Redis would end as "outcome unknown". */
static bool still_open(const connection *connection)
{
    return connection->context != NULL &&
           poll(&(struct pollfd){.fd = connection->context->fd, .events = POLLIN}, 1, 0) <= 0;
}

bool connection_ensure(connection *connection, int64_t deadline_ms)
{
    if (still_open(connection))
        return true;
    connection_close(connection);

    const net_address *address = connection->address;
    int64_t left_ms = deadline_ms - clock_ms();
    if (left_ms <= 0)
        return fail(connection, "cannot be reached", "timed out");
    if (connection->login->tls.enabled)
        return fail(connection, "cannot be reached", "TLS is not supported");
    struct timeval timeout = {left_ms / 1000, left_ms % 1000 * 1000};
    connection->context = address->port == 0
                              ? redisConnectUnixWithTimeout(address->host, timeout)
                              : redisConnectWithTimeout(address->host, address->port, timeout);
    if (connection->context == NULL || connection->context->err != 0)
        return fail(connection, "cannot be reached",
                    connection->context != NULL ? connection->context->errstr : "out of memory");
    fcntl(connection->context->fd, F_SETFD, FD_CLOEXEC);
    return log_in(connection, deadline_ms);
}

redisReply *connection_query(connection *connection, string_list command, int64_t timeout_ms,
                             char error[MESSAGE_SIZE])
{
    int64_t deadline_ms = clock_ms() + timeout_ms;
    redisReply *reply = connection_ensure(connection, deadline_ms)
                            ? connection_ask(connection, command, deadline_ms)
                            : NULL;
    if (reply == NULL)
        memcpy(error, connection->error, MESSAGE_SIZE);
    return reply;
}
