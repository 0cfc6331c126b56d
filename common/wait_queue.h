/* First-come, first-served lines inside one process, one for each name.
 * A line exists only while someone is in it. */
#pragma once

#include "common/thread.h"

#include <stddef.h>

typedef struct {
    pthread_mutex_t mutex;
    struct queue *queues;
} wait_queues;

typedef struct waiter {
    event *wakeup; /* If set, it rings when this place comes to the front. */
    wait_queues *table;
    struct queue *queue;
    struct waiter *prev, *next;
} waiter;

void wait_queues_init(wait_queues *table);
void wait_queues_close(wait_queues *table);

/* False if the line already has `most` places, or memory ran out. */
bool wait_queue_join(wait_queues *table, const char *name, size_t most, waiter *waiter);
bool wait_queue_exists(wait_queues *table, const char *name);
bool wait_queue_is_first(const waiter *waiter);
/* In a line, and not at its front. */
bool wait_queue_is_behind(const waiter *waiter);
/* False if the place is in no line, as after wait_queue_take. */
bool wait_queue_leave(waiter *waiter);
/* Removes places from the front, starting with `first`, for as long as `takes` is true.
 * Does nothing if `first` is in no line. */
void wait_queue_take(waiter *first, bool (*takes)(waiter *waiter, void *context), void *context);
