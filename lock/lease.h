/* Whether a hold is still good, by this process's own clock. Any thread may ask.
 * Once a thread has been told that it is lost, it stays lost, even if a late renewal succeeds. */
#pragma once

#include "common/thread.h"

typedef enum {
    LOSS_NONE,
    LOSS_RAN_OUT,
    LOSS_HELD_TOO_LONG,
    LOSS_GONE, /* The server said that the lock is not ours. */
} lease_loss;

typedef struct {
    pthread_mutex_t mutex;
    atomic_int_fast64_t good_until_ms; /* 0 once it is known to be lost. */
    int64_t latest_end_ms;             /* No renewal extends it beyond this time. */
    lease_loss loss;                   /* Read it after lease_left_ms has returned 0. */
} lease;

void lease_start(lease *lease, int64_t until_ms, int64_t latest_end_ms);
/* 0 if it is lost. */
int64_t lease_left_ms(lease *lease);
/* False if it is lost. */
bool lease_extend(lease *lease, int64_t until_ms);
void lease_mark_gone(lease *lease);
