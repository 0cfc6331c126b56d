#include "tests/chaos/proxy.h"

#include "common/thread.h"
#include "lab/processes/process.h"
#include "tests/chaos/certificates.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_PAIRS = 128, CHUNK_SIZE = 16 * 1024 };

/* A client's connection, and the one to the server that was opened for it. */
typedef struct {
    enum { UNUSED, OPEN, HOLDING, DROPPING_REPLY, SWALLOWING_REPLY, SILENT } state;
    int client, server;
    SSL *tls; /* With the client. NULL if it is plain. */
    char request[CHUNK_SIZE];
    size_t request_length;
} pair;

struct proxy {
    int port, listener, wake_fd;
    atomic_int server_port;
    SSL_CTX *tls;
    pthread_t thread;
    atomic_int delay_ms;
    pthread_mutex_t mutex; /* Guards all below. */
    proxy_fault fault;
    bool armed, struck, stalled, closing;
    pair pairs[MAX_PAIRS];
};

static void close_pair(pair *pair)
{
    SSL_free(pair->tls);
    pair->tls = NULL;
    close(pair->client);
    close(pair->server);
    pair->state = UNUSED;
}

static void accept_client(proxy *proxy)
{
    int client = accept4(proxy->listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0)
        return;
    pair *pair = proxy->pairs;
    while (pair->state != UNUSED) {
        if (++pair == proxy->pairs + MAX_PAIRS)
            harness_fail("a proxy takes %d connections at most", MAX_PAIRS);
    }
    pair->state = OPEN;
    pair->client = client;
    if (proxy->tls != NULL) {
        fcntl(client, F_SETFL, O_NONBLOCK); /* A client may be frozen in the middle of a record. */
        pair->tls = SSL_new(proxy->tls);
        SSL_set_fd(pair->tls, client);
        SSL_set_accept_state(pair->tls);
    }
    pair->server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (pair->server < 0)
        harness_fail("a proxy is out of sockets");
    setsockopt(pair->client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(pair->server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(proxy->server_port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (connect(pair->server, (struct sockaddr *)&address, sizeof address) != 0)
        close_pair(pair);
}

static bool is_the_victim(proxy *proxy, const pair *pair)
{
    const char *text = proxy->fault.containing;
    return proxy->armed && pair->state == OPEN &&
           (text == NULL || memmem(pair->request, pair->request_length, text, strlen(text))) &&
           proxy->fault.skip-- <= 0;
}

static void deliver_request(const pair *pair)
{
    send(pair->server, pair->request, pair->request_length, MSG_NOSIGNAL);
}

static void pass_request(proxy *proxy, pair *pair)
{
    ERR_clear_error();
    int length = pair->tls != NULL ? SSL_read(pair->tls, pair->request, CHUNK_SIZE)
                                   : (int)recv(pair->client, pair->request, CHUNK_SIZE, 0);
    if (pair->tls != NULL && SSL_get_error(pair->tls, length) == SSL_ERROR_WANT_READ)
        return;
    if (length <= 0) {
        close_pair(pair);
        return;
    }
    pair->request_length = (size_t)length;
    if (!is_the_victim(proxy, pair)) {
        deliver_request(pair);
        return;
    }
    proxy->armed = proxy->fault.repeats-- > 0;
    proxy_action action = proxy->fault.action;
    if (action == PROXY_DROP_REPLY || action == PROXY_SWALLOW_REPLY) {
        pair->state = action == PROXY_DROP_REPLY ? DROPPING_REPLY : SWALLOWING_REPLY;
        deliver_request(pair);
    } else {
        pair->state = action == PROXY_HOLD_REQUEST ? HOLDING : OPEN;
        proxy->struck = true;
    }
}

static void pass_reply(proxy *proxy, pair *pair)
{
    char reply[CHUNK_SIZE];
    ssize_t length = recv(pair->server, reply, sizeof reply, 0);
    proxy->struck |= pair->state == DROPPING_REPLY || pair->state == SWALLOWING_REPLY;
    if (length <= 0 || pair->state == DROPPING_REPLY)
        close_pair(pair);
    else if (pair->state == SWALLOWING_REPLY || pair->state == SILENT)
        pair->state = SILENT;
    else if (pair->tls != NULL)
        SSL_write(pair->tls, reply, (int)length);
    else
        send(pair->client, reply, (size_t)length, MSG_NOSIGNAL);
}

enum { WAKE, LISTENER, FIRST_PAIR, SOURCE_COUNT = FIRST_PAIR + 2 * MAX_PAIRS };

static struct pollfd source(int fd, bool wanted)
{
    return (struct pollfd){.fd = wanted ? fd : -1, .events = POLLIN};
}

static void list_sources(const proxy *proxy, struct pollfd *sources)
{
    sources[WAKE] = source(proxy->wake_fd, true);
    sources[LISTENER] = source(proxy->listener, !proxy->stalled);
    for (int i = 0; i < MAX_PAIRS; i++) {
        const pair *pair = &proxy->pairs[i];
        bool live = !proxy->stalled && pair->state != UNUSED && pair->state != HOLDING;
        /* A client that leaves early must not end the wait for the reply that is to be lost. */
        bool awaits_reply = pair->state == DROPPING_REPLY || pair->state == SWALLOWING_REPLY;
        sources[FIRST_PAIR + 2 * i] = source(pair->client, live && !awaits_reply);
        sources[FIRST_PAIR + 2 * i + 1] = source(pair->server, live);
    }
}

static void serve_sources(proxy *proxy, const struct pollfd *sources)
{
    for (int i = 0; i < MAX_PAIRS; i++) {
        if (sources[FIRST_PAIR + 2 * i + 1].revents != 0)
            pass_reply(proxy, &proxy->pairs[i]);
        else if (sources[FIRST_PAIR + 2 * i].revents != 0)
            pass_request(proxy, &proxy->pairs[i]);
    }
    if (sources[LISTENER].revents != 0)
        accept_client(proxy);
}

static void *run(void *argument)
{
    proxy *proxy = argument;
    struct pollfd sources[SOURCE_COUNT];
    pthread_mutex_lock(&proxy->mutex);
    while (!proxy->closing) {
        list_sources(proxy, sources);
        pthread_mutex_unlock(&proxy->mutex);
        poll(sources, SOURCE_COUNT, -1);
        if (proxy->delay_ms > 0)
            clock_sleep_ms(proxy->delay_ms);
        pthread_mutex_lock(&proxy->mutex);
        if (sources[WAKE].revents != 0)
            eventfd_read(proxy->wake_fd, &(eventfd_t){0});
        if (!proxy->stalled)
            serve_sources(proxy, sources);
    }
    pthread_mutex_unlock(&proxy->mutex);
    return NULL;
}

static proxy *open_with(int server_port, SSL_CTX *tls)
{
    proxy *proxy = harness_allocate(1, sizeof *proxy);
    proxy->server_port = server_port;
    proxy->tls = tls;
    proxy->port = process_reserve_port(&proxy->listener);
    proxy->wake_fd = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&proxy->mutex, NULL);
    if (listen(proxy->listener, MAX_PAIRS) != 0 || !thread_start(&proxy->thread, run, proxy))
        harness_fail("cannot start a proxy");
    return proxy;
}

proxy *proxy_open(int server_port)
{
    return open_with(server_port, NULL);
}

proxy *proxy_open_tls(int server_port)
{
    SSL_CTX *tls = SSL_CTX_new(TLS_server_method());
    if (SSL_CTX_use_certificate_chain_file(tls, CERTIFICATE("loopback.pem")) != 1 ||
        SSL_CTX_use_PrivateKey_file(tls, CERTIFICATE("loopback.key"), SSL_FILETYPE_PEM) != 1)
        harness_fail("a proxy cannot load its certificate");
    return open_with(server_port, tls);
}

static void unlock_and_wake(proxy *proxy)
{
    pthread_mutex_unlock(&proxy->mutex);
    eventfd_write(proxy->wake_fd, 1);
}

void proxy_close(proxy *proxy)
{
    pthread_mutex_lock(&proxy->mutex);
    proxy->closing = true;
    unlock_and_wake(proxy);
    pthread_join(proxy->thread, NULL);
    for (pair *each = proxy->pairs; each < proxy->pairs + MAX_PAIRS; each++) {
        if (each->state != UNUSED)
            close_pair(each);
    }
    SSL_CTX_free(proxy->tls);
    close(proxy->listener);
    close(proxy->wake_fd);
    pthread_mutex_destroy(&proxy->mutex);
    free(proxy);
}

int proxy_port(const proxy *proxy)
{
    return proxy->port;
}

void proxy_arm(proxy *proxy, proxy_fault fault)
{
    pthread_mutex_lock(&proxy->mutex);
    proxy->fault = fault;
    proxy->armed = true;
    proxy->struck = false;
    pthread_mutex_unlock(&proxy->mutex);
}

bool proxy_has_struck(proxy *proxy)
{
    pthread_mutex_lock(&proxy->mutex);
    bool struck = proxy->struck;
    pthread_mutex_unlock(&proxy->mutex);
    return struck;
}

void proxy_delay(proxy *proxy, int delay_ms)
{
    proxy->delay_ms = delay_ms;
}

void proxy_stall(proxy *proxy)
{
    pthread_mutex_lock(&proxy->mutex);
    proxy->stalled = true;
    unlock_and_wake(proxy);
}

void proxy_resume(proxy *proxy)
{
    pthread_mutex_lock(&proxy->mutex);
    proxy->stalled = false;
    for (pair *each = proxy->pairs; each < proxy->pairs + MAX_PAIRS; each++) {
        if (each->state == HOLDING) {
            deliver_request(each);
            each->state = OPEN;
        }
    }
    unlock_and_wake(proxy);
}

void proxy_move(proxy *proxy, int server_port)
{
    proxy->server_port = server_port;
}

void proxy_cut(proxy *proxy)
{
    pthread_mutex_lock(&proxy->mutex);
    for (pair *each = proxy->pairs; each < proxy->pairs + MAX_PAIRS; each++) {
        if (each->state != UNUSED) {
            shutdown(each->client, SHUT_RDWR);
            shutdown(each->server, SHUT_RDWR);
            each->state = OPEN; /* The thread finds both ends closed, and frees it. */
        }
    }
    unlock_and_wake(proxy);
}
