/* Runs timers in the background when they are due.
 *
 * Timers without a pool_key run one at a time, on the scheduler's own thread. Timers with the same
 * key share a pool of threads, which grows while they have to wait and shrinks when it is idle. So
 * a timer that blocks can delay only those that have its key. */
#pragma once

#include "common/thread.h"
#include "common/timer_heap.h"

enum { MAX_POOL_THREADS = 128 };

typedef struct {
    pthread_mutex_t mutex; /* Guards all of the fields below, the pools, and the queued timers. */
    timer *queue;          /* A heap. */
    struct thread_pool *pools;
    struct timer_run *runs; /* Those that are going on now. */
    pthread_cond_t run_ended, pool_ended;
    int64_t wake_at_ms;
    event wakeup;
    bool started, closing;
    pthread_t thread;
    pthread_t ended_worker; /* The latest pool thread to end. The next one joins it. */
    bool has_ended_worker;
} scheduler;

void scheduler_init(scheduler *scheduler);
/* Ends the threads. Returns the timers that were still queued, as a list linked by `next`. */
timer *scheduler_close(scheduler *scheduler);

/* False if the thread cannot be started. After the first, the second cannot fail. */
bool scheduler_start(scheduler *scheduler);
bool scheduler_add(scheduler *scheduler, timer *timer, int64_t due_ms);
/* Makes the timer due now. Does nothing if it has ended, or was never added. */
void scheduler_run_now(scheduler *scheduler, timer *timer);
/* On return, the timer is not running and will not run again. */
void scheduler_cancel(scheduler *scheduler, timer *timer);
