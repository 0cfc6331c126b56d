#include "common/wait_queue.h"

#include "common/collections.h"

typedef struct wait_queue {
    waiter *waiters;
    size_t length;
    UT_hash_handle hh;
    char name[];
} wait_queue;

void wait_queues_init(wait_queues *table)
{
    table->queues = NULL;
    pthread_mutex_init(&table->mutex, NULL);
}

void wait_queues_close(wait_queues *table)
{
    pthread_mutex_destroy(&table->mutex);
}

static wait_queue *find_or_add_queue(wait_queues *table, const char *name)
{
    wait_queue *queue;
    HASH_FIND_STR(table->queues, name, queue);
    if (queue != NULL)
        return queue;
    size_t size = strlen(name) + 1;
    if ((queue = calloc(1, sizeof *queue + size)) == NULL)
        return NULL;
    memcpy(queue->name, name, size);
    HASH_ADD_OR_FREE(table->queues, name, queue);
    return queue;
}

bool wait_queue_join(wait_queues *table, const char *name, size_t limit, waiter *waiter)
{
    pthread_mutex_lock(&table->mutex);
    wait_queue *queue = find_or_add_queue(table, name);
    bool joined = queue != NULL && queue->length < limit;
    if (joined) {
        waiter->table = table;
        waiter->queue = queue;
        DL_APPEND(queue->waiters, waiter);
        queue->length++;
    }
    pthread_mutex_unlock(&table->mutex);
    return joined;
}

bool wait_queue_exists(wait_queues *table, const char *name)
{
    wait_queue *queue;
    pthread_mutex_lock(&table->mutex);
    HASH_FIND_STR(table->queues, name, queue);
    pthread_mutex_unlock(&table->mutex);
    return queue != NULL;
}

bool wait_queue_is_first(const waiter *waiter)
{
    pthread_mutex_lock(&waiter->table->mutex);
    bool first = waiter->queue != NULL && waiter->queue->waiters == waiter;
    pthread_mutex_unlock(&waiter->table->mutex);
    return first;
}

bool wait_queue_is_behind(const waiter *waiter)
{
    pthread_mutex_lock(&waiter->table->mutex);
    bool behind = waiter->queue != NULL && waiter->queue->waiters != waiter;
    pthread_mutex_unlock(&waiter->table->mutex);
    return behind;
}

static void unlink_waiter(wait_queue *queue, waiter *waiter)
{
    waiter->queue = NULL;
    DL_DELETE(queue->waiters, waiter);
    queue->length--;
}

static void wake_next_or_free(wait_queues *table, wait_queue *queue)
{
    if (queue->waiters == NULL) {
        HASH_DEL(table->queues, queue);
        free(queue);
    } else if (queue->waiters->wakeup != NULL) {
        event_signal(queue->waiters->wakeup);
    }
}

bool wait_queue_leave(waiter *waiter)
{
    wait_queues *table = waiter->table;
    if (table == NULL)
        return false;
    pthread_mutex_lock(&table->mutex);
    wait_queue *queue = waiter->queue;
    if (queue != NULL) {
        bool was_first = queue->waiters == waiter;
        unlink_waiter(queue, waiter);
        if (was_first)
            wake_next_or_free(table, queue);
    }
    pthread_mutex_unlock(&table->mutex);
    return queue != NULL;
}

void wait_queue_take(waiter *first, bool (*takes)(waiter *waiter, void *context), void *context)
{
    wait_queues *table = first->table;
    pthread_mutex_lock(&table->mutex);
    wait_queue *queue = first->queue;
    if (queue != NULL) {
        while (queue->waiters != NULL && takes(queue->waiters, context))
            unlink_waiter(queue, queue->waiters);
        wake_next_or_free(table, queue);
    }
    pthread_mutex_unlock(&table->mutex);
}
