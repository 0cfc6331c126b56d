/* The watchdog: one thread for a whole client. It renews each lease every third of its length,
 * and retries the releases that could not be confirmed. */
#pragma once

#include "common/operation.h"
#include "lock/lease.h"

/* The renewer's part of a hold. */
typedef struct renewal {
    bool renews;
    observer *observer;
    atomic_bool releasing;
    atomic_int_fast64_t good_until_ms; /* By our own clock. 0 once the hold is known to be lost. */
    int64_t ends_at_ms;                /* Of the longest hold. */
    loss loss;

    dlock_hold *hold; /* Set while it is on the renewer's list. */
    bool orphan;      /* Nobody holds it: release it, then free it. */
    int64_t due_ms;
    struct renewal *prev, *next;
} renewal;

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t finished_one;
    renewal *list;
    const renewal *busy_with;
    int64_t wake_at_ms;
    event wakeup;
    bool started, closing;
    pthread_t thread;
} renewer;

void renewer_init(renewer *renewer);
/* Tries once more to release the orphans, which would otherwise stay for a lease. */
void renewer_close(renewer *renewer);

/* The lease counts from when the lock was asked for, which is never later than Redis's start. */
bool renewer_watch(dlock_hold *hold, int64_t asked_at_ms);
/* On return, the renewal thread is done with the hold. */
void renewer_forget(dlock_hold *hold);
/* Takes the hold over, unless it returns false. */
bool renewer_clean_up(dlock_hold *hold);
