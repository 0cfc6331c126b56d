/* One server's subscriptions: a connection of their own, and a thread that rings listeners. */
#pragma once

#include "clients/redis/connection.h"
#include "common/thread.h"

typedef struct subscriber subscriber;

/* Its bell rings for each message, and whenever the subscription starts or breaks, since a message
 * may have been missed just then. Starts as all zeroes but the bell. */
typedef struct listener {
    event *wakeup;
    subscriber *subscriber;
    struct channel *channel;
    struct listener *prev, *next;
} listener;

subscriber *subscriber_open(const net_address *address, const redis_login *login,
                            int64_t timeout_ms, bool sharded);
void subscriber_close(subscriber *subscriber);

/* Never blocks, and may be repeated. False until messages are sure to arrive. */
bool subscriber_listen(subscriber *subscriber, const char *channel, listener *listener);
void subscriber_ring_all(subscriber *subscriber);
void listener_leave(listener *listener);
