/* One background thread that runs timers, one at a time, when they are due. */
#pragma once

#include "common/thread.h"

/* Set `run` and `context`, and leave the rest as zeroes. */
typedef struct timer {
    /* Returns when to run again. After NEVER the scheduler does not touch the timer again, so
     * `run` may free it. */
    int64_t (*run)(void *context);
    void *context;

    int64_t due_ms;
    bool queued;
    struct timer *prev, *next;
} timer;

typedef struct {
    pthread_mutex_t mutex; /* Guards all of the fields below. */
    timer *queue;          /* Earliest first. */
    const timer *running;
    enum { AFTER_RUN_AS_RETURNED, AFTER_RUN_AT_ONCE, AFTER_RUN_NEVER } after_run;
    pthread_cond_t run_ended;
    int64_t wake_at_ms;
    event wakeup;
    bool started, closing;
    pthread_t thread;
} scheduler;

void scheduler_init(scheduler *scheduler);
/* Ends the thread. Returns the timers that were still queued, as a list linked by `next`. */
timer *scheduler_close(scheduler *scheduler);

/* False if the thread cannot be started. After the first, the second cannot fail. */
bool scheduler_start(scheduler *scheduler);
bool scheduler_add(scheduler *scheduler, timer *timer, int64_t due_ms);
/* Makes the timer due now. Does nothing if it has ended, or was never added. */
void scheduler_run_now(scheduler *scheduler, timer *timer);
/* On return, the timer is not running and will not run again. */
void scheduler_cancel(scheduler *scheduler, timer *timer);
