#include "common/scheduler.h"

#include "common/collections.h"

/* A new timer is usually the latest one, so the search starts at the end of the queue. */
static void enqueue(scheduler *scheduler, timer *added, int64_t due_ms)
{
    timer *before = scheduler->queue != NULL ? scheduler->queue->prev : NULL;
    while (before != NULL && before->due_ms > due_ms)
        before = before != scheduler->queue ? before->prev : NULL;
    DL_APPEND_ELEM(scheduler->queue, before, added);
    added->due_ms = due_ms;
    added->queued = true;
    if (due_ms < scheduler->wake_at_ms) {
        scheduler->wake_at_ms = due_ms;
        event_signal(&scheduler->wakeup);
    }
}

static void dequeue(scheduler *scheduler, timer *timer)
{
    DL_DELETE(scheduler->queue, timer);
    timer->queued = false;
}

/* Called with the mutex held. It unlocks the mutex while the timer runs. */
static void run_timer(scheduler *scheduler, timer *timer)
{
    dequeue(scheduler, timer);
    scheduler->running = timer;
    scheduler->after_run = AFTER_RUN_AS_RETURNED;
    pthread_mutex_unlock(&scheduler->mutex);
    int64_t due_ms = timer->run(timer->context);
    pthread_mutex_lock(&scheduler->mutex);

    if (due_ms != NEVER && scheduler->after_run != AFTER_RUN_NEVER)
        enqueue(scheduler, timer, scheduler->after_run == AFTER_RUN_AT_ONCE ? 0 : due_ms);
    scheduler->running = NULL;
    pthread_cond_broadcast(&scheduler->run_ended);
}

static void *run_timers(void *argument)
{
    scheduler *scheduler = argument;
    pthread_mutex_lock(&scheduler->mutex);
    while (!scheduler->closing) {
        timer *first = scheduler->queue;
        int64_t now_ms = clock_ms();
        if (first != NULL && first->due_ms <= now_ms) {
            run_timer(scheduler, first);
            continue;
        }
        /* The wake-up time of a cancelled timer is kept. Timers that are added and cancelled before
         * that time then cost this thread no wake-up at all. */
        int64_t wake_at_ms = scheduler->wake_at_ms > now_ms ? scheduler->wake_at_ms : NEVER;
        wake_at_ms = min(wake_at_ms, first != NULL ? first->due_ms : NEVER);
        scheduler->wake_at_ms = wake_at_ms;
        pthread_mutex_unlock(&scheduler->mutex);
        event_wait(&scheduler->wakeup, wake_at_ms);
        pthread_mutex_lock(&scheduler->mutex);
    }
    pthread_mutex_unlock(&scheduler->mutex);
    return NULL;
}

void scheduler_init(scheduler *scheduler)
{
    memset(scheduler, 0, sizeof *scheduler);
    scheduler->wake_at_ms = NEVER;
    pthread_mutex_init(&scheduler->mutex, NULL);
    pthread_cond_init(&scheduler->run_ended, NULL);
}

timer *scheduler_close(scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->mutex);
    scheduler->closing = true;
    pthread_mutex_unlock(&scheduler->mutex);
    event_signal(&scheduler->wakeup);
    if (scheduler->started)
        pthread_join(scheduler->thread, NULL);
    pthread_cond_destroy(&scheduler->run_ended);
    pthread_mutex_destroy(&scheduler->mutex);
    return scheduler->queue;
}

static bool start(scheduler *scheduler)
{
    if (!scheduler->started)
        scheduler->started = thread_start(&scheduler->thread, run_timers, scheduler);
    return scheduler->started;
}

bool scheduler_start(scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->mutex);
    bool started = start(scheduler);
    pthread_mutex_unlock(&scheduler->mutex);
    return started;
}

bool scheduler_add(scheduler *scheduler, timer *timer, int64_t due_ms)
{
    pthread_mutex_lock(&scheduler->mutex);
    bool started = start(scheduler);
    if (started)
        enqueue(scheduler, timer, due_ms);
    pthread_mutex_unlock(&scheduler->mutex);
    return started;
}

void scheduler_run_now(scheduler *scheduler, timer *timer)
{
    pthread_mutex_lock(&scheduler->mutex);
    if (timer->queued) {
        dequeue(scheduler, timer);
        enqueue(scheduler, timer, 0);
    } else if (scheduler->running == timer && scheduler->after_run != AFTER_RUN_NEVER) {
        scheduler->after_run = AFTER_RUN_AT_ONCE;
    }
    pthread_mutex_unlock(&scheduler->mutex);
}

void scheduler_cancel(scheduler *scheduler, timer *timer)
{
    pthread_mutex_lock(&scheduler->mutex);
    while (scheduler->running == timer) {
        scheduler->after_run = AFTER_RUN_NEVER;
        pthread_cond_wait(&scheduler->run_ended, &scheduler->mutex);
    }
    if (timer->queued)
        dequeue(scheduler, timer);
    pthread_mutex_unlock(&scheduler->mutex);
}
