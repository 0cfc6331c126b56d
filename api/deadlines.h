/* Closes connections whose client is too slow. libmicrohttpd's own timeout is not enough, because
 * every byte starts it again. Moving a deadline takes no lock and no system call. */
#pragma once

#include "common/scheduler.h"

typedef struct deadline {
    int socket;
    atomic_int_fast64_t at_ms;
    struct deadline *prev, *next;
} deadline;

typedef struct {
    pthread_mutex_t mutex; /* Guards `watched`. */
    deadline *watched;
    scheduler scheduler;
    timer sweep;
} deadlines;

/* False if its thread cannot be started. */
bool deadlines_start(deadlines *deadlines);
void deadlines_stop(deadlines *deadlines);

/* The socket must stay open until deadlines_remove. */
void deadlines_add(deadlines *deadlines, deadline *added, int socket, int64_t at_ms);
void deadlines_remove(deadlines *deadlines, deadline *removed);

/* False if it is too late: the connection has been shut down, and no reply can reach the client. */
bool deadline_move(deadline *deadline, int64_t at_ms);
