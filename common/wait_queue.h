/* First-come, first-served queues inside one process, one for each name.
 * A queue exists only while it has a waiter. */
#pragma once

#include "common/thread.h"

#include <stddef.h>

typedef struct {
    pthread_mutex_t mutex;
    struct wait_queue *queues;
} wait_queues;

/* Set `wakeup` and `item` if you need them, and leave the rest as zeroes. */
typedef struct waiter {
    event *wakeup; /* Signalled when this waiter comes to the front. */
    void *item;    /* Whatever it stands for. */

    wait_queues *table;
    struct wait_queue *queue;
    struct waiter *prev, *next;
} waiter;

void wait_queues_init(wait_queues *table);
void wait_queues_close(wait_queues *table);

/* False if the queue has `limit` waiters already, or memory ran out, which sets errno. */
bool wait_queue_join(wait_queues *table, const char *name, size_t limit, waiter *waiter);
bool wait_queue_exists(wait_queues *table, const char *name);
bool wait_queue_is_first(const waiter *waiter);
/* Whether it is in a queue, and not at the front. */
bool wait_queue_is_behind(const waiter *waiter);
/* False if the waiter is in no queue, as after wait_queue_take. */
bool wait_queue_leave(waiter *waiter);
/* Removes waiters from the front, starting with `first`, for as long as `takes` returns true.
 * Does nothing if `first` is in no queue. */
void wait_queue_take(waiter *first, bool (*takes)(waiter *waiter, void *context), void *context);
