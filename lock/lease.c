#include "lock/lease.h"

/* Called with the mutex held. */
static void lose(lease *lease, lease_loss loss)
{
    if (lease->loss == LOSS_NONE)
        lease->loss = loss;
    lease->good_until_ms = 0;
}

void lease_start(lease *lease, int64_t until_ms, int64_t limit_ms)
{
    pthread_mutex_init(&lease->mutex, NULL);
    lease->good_until_ms = min(until_ms, limit_ms);
    lease->limit_ms = limit_ms;
    lease->loss = LOSS_NONE;
}

int64_t lease_left_ms(lease *lease)
{
    pthread_mutex_lock(&lease->mutex);
    int64_t left_ms = lease->good_until_ms - clock_ms();
    if (left_ms <= 0)
        lose(lease, lease->good_until_ms < lease->limit_ms ? LOSS_RAN_OUT : LOSS_HELD_TOO_LONG);
    pthread_mutex_unlock(&lease->mutex);
    return max(left_ms, 0);
}

bool lease_extend(lease *lease, int64_t until_ms)
{
    pthread_mutex_lock(&lease->mutex);
    bool good = lease->loss == LOSS_NONE;
    if (good)
        lease->good_until_ms = min(until_ms, lease->limit_ms);
    pthread_mutex_unlock(&lease->mutex);
    return good;
}

void lease_mark_gone(lease *lease)
{
    pthread_mutex_lock(&lease->mutex);
    lose(lease, LOSS_GONE);
    pthread_mutex_unlock(&lease->mutex);
}
