/* Calls on_lost for a client's holds. Its thread talks to no server, so a stalled one cannot make
 * it late, and a slow callback delays no renewal. It starts with the first hold that needs it. */
#pragma once

#include "common/thread.h"
#include "lock/dlock.h"

/* The notifier's part of a hold. */
typedef struct notice {
    dlock_hold *hold; /* Set while it is on the notifier's list. */
    struct notice *prev, *next;
} notice;

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t finished_one;
    notice *list;
    const dlock_hold *busy_with;
    event wakeup; /* Ring it when a hold is lost before its deadline. */
    bool started, closing;
    pthread_t thread;
} notifier;

void notifier_init(notifier *notifier);
void notifier_close(notifier *notifier);

/* False if the thread cannot be started. */
bool notifier_watch(dlock_hold *hold);
/* On return, the hold's callback is not running and never will. */
void notifier_forget(dlock_hold *hold);

/* Whether this thread is one that runs callbacks. */
bool notifier_is_calling(void);
