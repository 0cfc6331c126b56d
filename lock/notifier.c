#include "lock/notifier.h"

#include "common/collections.h"
#include "lock/kind.h"

static _Thread_local bool runs_callbacks;

bool notifier_is_calling(void)
{
    return runs_callbacks;
}

static void unlist(notifier *notifier, notice *notice)
{
    DL_DELETE(notifier->list, notice);
    notice->hold = NULL;
}

/* Called with the mutex held; lets go of it meanwhile. */
static void tell(notifier *notifier, dlock_hold *hold)
{
    unlist(notifier, &hold->notice);
    notifier->busy_with = hold;
    pthread_mutex_unlock(&notifier->mutex);
    hold->options.on_lost(hold, hold->options.context);
    pthread_mutex_lock(&notifier->mutex);
    notifier->busy_with = NULL;
    pthread_cond_broadcast(&notifier->finished_one);
}

static dlock_hold *first_to_end(const notifier *notifier)
{
    dlock_hold *first = NULL;
    for (const notice *each = notifier->list; each != NULL; each = each->next) {
        if (first == NULL || each->hold->renewal.good_until_ms < first->renewal.good_until_ms)
            first = each->hold;
    }
    return first;
}

static void *run(void *argument)
{
    notifier *notifier = argument;
    runs_callbacks = true;
    pthread_mutex_lock(&notifier->mutex);
    while (!notifier->closing) {
        dlock_hold *next = first_to_end(notifier);
        int64_t wake_at_ms = next != NULL ? next->renewal.good_until_ms : NEVER;
        if (next != NULL && lease_left_ms(next) == 0) {
            tell(notifier, next);
            continue;
        }
        pthread_mutex_unlock(&notifier->mutex);
        event_wait(&notifier->wakeup, wake_at_ms);
        pthread_mutex_lock(&notifier->mutex);
    }
    pthread_mutex_unlock(&notifier->mutex);
    return NULL;
}

void notifier_init(notifier *notifier)
{
    pthread_mutex_init(&notifier->mutex, NULL);
    pthread_cond_init(&notifier->finished_one, NULL);
}

void notifier_close(notifier *notifier)
{
    pthread_mutex_lock(&notifier->mutex);
    notifier->closing = true;
    pthread_mutex_unlock(&notifier->mutex);
    event_signal(&notifier->wakeup);
    if (notifier->started)
        pthread_join(notifier->thread, NULL);
    pthread_cond_destroy(&notifier->finished_one);
    pthread_mutex_destroy(&notifier->mutex);
}

bool notifier_watch(dlock_hold *hold)
{
    notifier *notifier = &hold->client->notifier;
    pthread_mutex_lock(&notifier->mutex);
    if (!notifier->started)
        notifier->started = thread_start(&notifier->thread, run, notifier);
    bool started = notifier->started;
    if (started) {
        hold->notice.hold = hold;
        DL_APPEND(notifier->list, &hold->notice);
    }
    pthread_mutex_unlock(&notifier->mutex);
    event_signal(&notifier->wakeup);
    return started;
}

void notifier_forget(dlock_hold *hold)
{
    notifier *notifier = &hold->client->notifier;
    pthread_mutex_lock(&notifier->mutex);
    if (hold->notice.hold != NULL)
        unlist(notifier, &hold->notice);
    while (notifier->busy_with == hold)
        pthread_cond_wait(&notifier->finished_one, &notifier->mutex);
    pthread_mutex_unlock(&notifier->mutex);
}
