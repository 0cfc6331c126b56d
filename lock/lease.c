/* Names that end in until_ms or end_ms are times on clock_ms(). */
#include "lock/lease.h"

/* Called with the mutex held. */
static void lose(lease *lease, lease_loss loss)
{
    if (lease->loss == LOSS_NONE)
        lease->loss = loss;
    lease->good_until_ms = 0;
}

void lease_start(lease *lease, int64_t until_ms, int64_t latest_end_ms)
{
    pthread_mutex_init(&lease->mutex, NULL);
    lease->good_until_ms = min(until_ms, latest_end_ms);
    lease->latest_end_ms = latest_end_ms;
    lease->loss = LOSS_NONE;
}

/* It records a loss that it finds, so that no later renewal can contradict its answer. */
int64_t lease_left_ms(lease *lease)
{
    pthread_mutex_lock(&lease->mutex);
    int64_t left_ms = lease->good_until_ms - clock_ms();
    if (left_ms <= 0)
        lose(lease,
             lease->good_until_ms < lease->latest_end_ms ? LOSS_RAN_OUT : LOSS_HELD_TOO_LONG);
    pthread_mutex_unlock(&lease->mutex);
    return max(left_ms, 0);
}

/* It need not look at the clock: the server has just confirmed that the lock was ours all along. */
bool lease_extend(lease *lease, int64_t until_ms)
{
    pthread_mutex_lock(&lease->mutex);
    bool good = lease->loss == LOSS_NONE;
    if (good)
        lease->good_until_ms = min(until_ms, lease->latest_end_ms);
    pthread_mutex_unlock(&lease->mutex);
    return good;
}

/* For when the server says that the lock is no longer ours. */
void lease_mark_gone(lease *lease)
{
    pthread_mutex_lock(&lease->mutex);
    lose(lease, LOSS_GONE);
    pthread_mutex_unlock(&lease->mutex);
}
