#include "api/deadlines.h"

#include "common/collections.h"

#include <sys/socket.h>

enum { SWEEP_INTERVAL_MS = 250, EXPIRED = -1 };

static int64_t shut_down_overdue(void *context)
{
    deadlines *deadlines = context;
    int64_t now_ms = clock_ms();
    pthread_mutex_lock(&deadlines->mutex);
    for (deadline *each = deadlines->watched; each != NULL; each = each->next) {
        /* The exchange fails if the request has just arrived, so a running claim is never cut. */
        int_fast64_t at_ms = each->at_ms;
        if (at_ms <= now_ms && atomic_compare_exchange_strong(&each->at_ms, &at_ms, EXPIRED))
            shutdown(each->socket, SHUT_RDWR);
    }
    pthread_mutex_unlock(&deadlines->mutex);
    return now_ms + SWEEP_INTERVAL_MS;
}

bool deadlines_start(deadlines *deadlines)
{
    deadlines->watched = NULL;
    deadlines->sweep = (timer){.run = shut_down_overdue, .context = deadlines};
    pthread_mutex_init(&deadlines->mutex, NULL);
    scheduler_init(&deadlines->scheduler);
    return scheduler_add(&deadlines->scheduler, &deadlines->sweep, 0);
}

void deadlines_stop(deadlines *deadlines)
{
    scheduler_close(&deadlines->scheduler);
    pthread_mutex_destroy(&deadlines->mutex);
}

void deadlines_add(deadlines *deadlines, deadline *added, int socket, int64_t at_ms)
{
    added->socket = socket;
    atomic_init(&added->at_ms, at_ms);
    pthread_mutex_lock(&deadlines->mutex);
    DL_APPEND(deadlines->watched, added);
    pthread_mutex_unlock(&deadlines->mutex);
}

void deadlines_remove(deadlines *deadlines, deadline *removed)
{
    pthread_mutex_lock(&deadlines->mutex);
    DL_DELETE(deadlines->watched, removed);
    pthread_mutex_unlock(&deadlines->mutex);
}

bool deadline_move(deadline *deadline, int64_t at_ms)
{
    int_fast64_t before_ms = deadline->at_ms;
    return before_ms != EXPIRED &&
           atomic_compare_exchange_strong(&deadline->at_ms, &before_ms, at_ms);
}
