/* Makes Redis seem far away: passes commands on at once, and holds each reply back for a while.
 * Replies overlap as on a real network, so pipelining gains what it would gain there. */
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SOCKETS = 4096, MAX_EVENTS = 256, READ_SIZE = 65536 };
static const long long NS_PER_SECOND = 1000000000;

typedef struct reply {
    STAILQ_ENTRY(reply) next;
    long long due_ns;
    int client;
    size_t size; /* 0 closes the connection, after its earlier replies. */
    char bytes[];
} reply;

/* The delay is constant, so the oldest reply is always due first. */
static STAILQ_HEAD(, reply) held = STAILQ_HEAD_INITIALIZER(held);
static struct {
    int partner;
    bool is_redis, closing;
} sockets[MAX_SOCKETS];
static long long delay_ns;
static int poller;

static int must(int result, const char *what)
{
    if (result < 0)
        err(1, "%s", what);
    return result;
}

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void watch(int fd)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    must(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event), "epoll_ctl");
}

static void watch_socket(int fd, int partner, bool is_redis)
{
    if (fd >= MAX_SOCKETS)
        errx(1, "too many connections");
    sockets[fd].partner = partner;
    sockets[fd].is_redis = is_redis;
    sockets[fd].closing = false;
    watch(fd);
}

static void accept_client(int listener, const struct sockaddr_un *redis_address)
{
    int client = must(accept(listener, NULL, NULL), "accept");
    int redis = must(socket(AF_UNIX, SOCK_STREAM, 0), "socket");
    must(connect(redis, (const struct sockaddr *)redis_address, sizeof *redis_address), "connect");
    watch_socket(client, redis, false);
    watch_socket(redis, client, true);
}

static void hold(int client, const char *bytes, size_t size)
{
    reply *late = malloc(sizeof *late + size);
    if (!late)
        err(1, "malloc");
    late->due_ns = now_ns() + delay_ns;
    late->client = client;
    late->size = size;
    memcpy(late->bytes, bytes, size);
    STAILQ_INSERT_TAIL(&held, late, next);
}

static void stop_reading(int fd)
{
    sockets[fd].closing = true;
    must(epoll_ctl(poller, EPOLL_CTL_DEL, fd, NULL), "epoll_ctl");
}

/* A failed send needs no handling: the next read of that socket finds it closed. */
static void pass_on(int from)
{
    static char bytes[READ_SIZE];
    int to = sockets[from].partner;
    ssize_t size = read(from, bytes, sizeof bytes);
    if (size <= 0) {
        stop_reading(from);
        stop_reading(to);
        hold(sockets[from].is_redis ? to : from, "", 0);
    } else if (sockets[from].is_redis) {
        hold(to, bytes, size);
    } else {
        send(to, bytes, size, MSG_NOSIGNAL);
    }
}

/* Returns when the next reply is due, or 0 if none is held. */
static long long send_due_replies(void)
{
    reply *first;
    while ((first = STAILQ_FIRST(&held)) && first->due_ns <= now_ns()) {
        STAILQ_REMOVE_HEAD(&held, next);
        if (first->size > 0) {
            send(first->client, first->bytes, first->size, MSG_NOSIGNAL);
        } else {
            close(sockets[first->client].partner);
            close(first->client);
        }
        free(first);
    }
    return first ? first->due_ns : 0;
}

static int listen_on(int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = must(socket(AF_INET, SOCK_STREAM, 0), "socket"), on = 1;
    must(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "SO_REUSEADDR");
    must(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "TCP_NODELAY");
    must(bind(listener, (struct sockaddr *)&address, sizeof address), "bind");
    must(listen(listener, SOMAXCONN), "listen");
    return listener;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: delay_proxy PORT REDIS_SOCKET MICROSECONDS");
    struct sockaddr_un redis_address = {.sun_family = AF_UNIX};
    snprintf(redis_address.sun_path, sizeof redis_address.sun_path, "%s", argv[2]);
    delay_ns = strtoll(argv[3], NULL, 10) * 1000;
    poller = must(epoll_create1(0), "epoll_create1");
    int listener = listen_on((int)strtol(argv[1], NULL, 10));
    int timer = must(timerfd_create(CLOCK_MONOTONIC, 0), "timerfd_create");
    watch(listener);
    watch(timer);
    warnx("listening");

    for (long long armed_ns = 0;;) {
        struct epoll_event events[MAX_EVENTS];
        int count = epoll_wait(poller, events, MAX_EVENTS, -1);
        for (int i = 0; i < count; i++) {
            int fd = events[i].data.fd;
            if (fd == listener)
                accept_client(listener, &redis_address);
            else if (fd != timer && !sockets[fd].closing)
                pass_on(fd);
        }
        long long due_ns = send_due_replies();
        if (due_ns != armed_ns) { /* Setting the timer also clears its last expiry. */
            struct itimerspec due = {.it_value = {due_ns / NS_PER_SECOND, due_ns % NS_PER_SECOND}};
            must(timerfd_settime(timer, TFD_TIMER_ABSTIME, &due, NULL), "timerfd_settime");
            armed_ns = due_ns;
        }
    }
}
