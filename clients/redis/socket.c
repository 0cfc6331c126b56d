#include "clients/redis/socket.h"

#include "clients/redis/transport.h"
#include "common/clock.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

/* Balancers forget a connection that is idle for a minute or more, and tell neither end. */
enum { KEEPALIVE_IDLE_SECONDS = 15, KEEPALIVE_INTERVAL_SECONDS = 5, KEEPALIVE_PROBES = 3 };

static void set_tcp_options(int fd)
{
    static const struct {
        int level, name, value;
    } OPTIONS[] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},
        {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS},
        {IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS},
        {IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES},
    };
    for (size_t i = 0; i < COUNT(OPTIONS); i++)
        setsockopt(fd, OPTIONS[i].level, OPTIONS[i].name, &OPTIONS[i].value, sizeof(int));
}

/* Polls once more after the deadline. If this process was frozen, the reply is there by now. */
static bool becomes_ready(int fd, short event, int64_t deadline_ms)
{
    struct pollfd socket = {.fd = fd, .events = event};
    for (;;) {
        int64_t left_ms = min(deadline_ms - clock_ms(), INT32_MAX);
        if (poll(&socket, 1, left_ms > 0 ? (int)left_ms : 0) > 0)
            return true;
        if (left_ms <= 0)
            return false;
    }
}

/* Returns 0, or an errno value. */
static int connect_by(int fd, const endpoint *endpoint, int64_t deadline_ms)
{
    if (connect(fd, (const struct sockaddr *)&endpoint->address, endpoint->length) == 0)
        return 0;
    if (errno != EINPROGRESS)
        return errno;
    int error = ETIMEDOUT;
    if (becomes_ready(fd, POLLOUT, deadline_ms))
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    return error;
}

bool socket_connect(connection *connection, const endpoint *endpoint, int64_t deadline_ms)
{
    int fd = socket(endpoint->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return connection_fail(connection, "cannot be reached", strerror(errno));
    if (endpoint->address.ss_family != AF_UNIX)
        set_tcp_options(fd);
    int error = connect_by(fd, endpoint, deadline_ms);
    if (error == 0 && (connection->context = redisConnectFd(fd)) != NULL)
        return true;
    close(fd);
    return connection_fail(connection, "cannot be reached", strerror(error != 0 ? error : ENOMEM));
}

bool socket_await(connection *connection, short event, int64_t deadline_ms)
{
    return becomes_ready(connection->context->fd, event, deadline_ms) ||
           connection_fail(connection, "did not answer", "timed out");
}

/* hiredis and OpenSSL would write(), and a broken pipe would then kill the program. */
bool socket_send(connection *connection, const char *bytes, size_t length, int64_t deadline_ms)
{
    for (size_t done = 0; done < length;) {
        ssize_t sent = send(connection->context->fd, bytes + done, length - done, MSG_NOSIGNAL);
        if (sent >= 0)
            done += (size_t)sent;
        else if (errno != EAGAIN && errno != EINTR)
            return connection_fail(connection, "dropped the connection", strerror(errno));
        else if (!socket_await(connection, POLLOUT, deadline_ms))
            return false;
    }
    return true;
}

ssize_t socket_receive(connection *connection, char bytes[SOCKET_CHUNK_SIZE])
{
    ssize_t length = recv(connection->context->fd, bytes, SOCKET_CHUNK_SIZE, 0);
    if (length > 0)
        return length;
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    connection_fail(connection, "dropped the connection",
                    length == 0 ? "Server closed the connection" : strerror(errno));
    return -1;
}

static bool start_plain(connection *connection, int64_t deadline_ms)
{
    (void)connection;
    (void)deadline_ms;
    return true;
}

static bool read_plain(connection *connection)
{
    char bytes[SOCKET_CHUNK_SIZE];
    ssize_t length = socket_receive(connection, bytes);
    return length >= 0 && connection_feed(connection, bytes, (size_t)length);
}

static void end_plain(connection *connection)
{
    (void)connection;
}

const transport PLAIN_TRANSPORT = {start_plain, socket_send, read_plain, end_plain};
