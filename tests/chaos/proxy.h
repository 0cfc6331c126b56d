/* A TCP proxy on loopback that loses and delays what passes through it.
 *
 * It knows no protocol. A request is whatever one read from a client brings, so a whole batch of
 * pipelined commands is one, and its reply is what the server sends next. It is for small messages:
 * a peer that lets its socket fill up blocks every connection. */
#pragma once

#include <stdbool.h>

typedef struct proxy proxy;

typedef enum {
    PROXY_DROP_REPLY,      /* The server answers, and the client gets a closed connection. */
    PROXY_SWALLOW_REPLY,   /* The server answers, and that connection stays silent for good. */
    PROXY_SWALLOW_REQUEST, /* The server never sees it, and the connection stays open. */
    PROXY_HOLD_REQUEST,    /* It arrives at proxy_resume, even if its client has gone by then. */
} proxy_action;

typedef struct {
    proxy_action action;
    const char *containing; /* Only requests with this text count. NULL for all. */
    int skip;               /* How many of them pass first. */
    int repeats;            /* How many more it strikes after its first. */
} proxy_fault;

/* Needs an open harness. While the server is down, clients are accepted and cut off at once. */
proxy *proxy_open(int server_port);
/* Its clients speak TLS, and see the certificate for 127.0.0.1. It decrypts what they send, so that
 * a fault can be aimed, and talks to the server plainly. */
proxy *proxy_open_tls(int server_port);
void proxy_close(proxy *proxy);
int proxy_port(const proxy *proxy);

/* New connections go to this port. Open ones stay where they are. */
void proxy_move(proxy *proxy, int server_port);

/* Sets the one fault. Its text must last until it has struck. */
void proxy_arm(proxy *proxy, proxy_fault fault);
/* For a fault on a reply, this is true only once the server has answered. */
bool proxy_has_struck(proxy *proxy);

/* From now on, what passes waits at least this long in each direction. */
void proxy_delay(proxy *proxy, int delay_ms);

/* Nothing passes either way, and nothing is lost, until proxy_resume. */
void proxy_stall(proxy *proxy);
/* Ends a stall, and delivers held requests. */
void proxy_resume(proxy *proxy);
/* Closes every connection. New ones are served. */
void proxy_cut(proxy *proxy);
