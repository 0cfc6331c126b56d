/* Timers, earliest first, as a pairing heap. Adding takes constant time, removing takes logarithmic
 * time on average, and neither allocates. A heap is a pointer to its earliest timer, or NULL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Set `run` and `context`, and `pool_key` if you need it. Leave the rest as zeroes. */
typedef struct timer {
    /* Returns when to run again. After NEVER the scheduler does not touch the timer again, so
     * `run` may free it. */
    int64_t (*run)(void *context);
    void *context;
    /* For a `run` that may block: names what it would wait for, such as a server. It is asked each
     * time that the timer falls due, and must not block or call the scheduler. */
    const void *(*pool_key)(void *context);

    int64_t due_ms;
    bool queued;              /* It waits in the heap, or for a thread of `pool`. */
    struct thread_pool *pool; /* NULL while it is in the heap. */
    /* In the heap, `prev` and `next` are siblings, but a first child's `prev` is its parent. */
    struct timer *child, *prev, *next;
} timer;

void timer_heap_add(timer **heap, timer *added);
void timer_heap_remove(timer **heap, timer *removed);
