#include "lock/lease.h"

#include "lock/kind.h"

/* Called with the renewer's mutex held. */
static void lose(dlock_hold *hold, loss loss)
{
    if (hold->renewal.loss != LOSS_NONE)
        return;
    hold->renewal.loss = loss;
    hold->renewal.good_until_ms = 0;
    event_signal(&hold->client->notifier.wakeup);
}

int64_t lease_left_ms(dlock_hold *hold)
{
    const renewal *renewal = &hold->renewal;
    pthread_mutex_lock(&hold->client->renewer.mutex);
    int64_t left_ms = renewal->good_until_ms - clock_ms();
    if (left_ms <= 0)
        lose(hold,
             renewal->good_until_ms < renewal->ends_at_ms ? LOSS_RAN_OUT : LOSS_HELD_TOO_LONG);
    pthread_mutex_unlock(&hold->client->renewer.mutex);
    return left_ms > 0 ? left_ms : 0;
}

bool lease_extend(dlock_hold *hold, int64_t until_ms)
{
    renewal *renewal = &hold->renewal;
    pthread_mutex_lock(&hold->client->renewer.mutex);
    bool good = renewal->loss == LOSS_NONE;
    if (good)
        renewal->good_until_ms = min(until_ms, renewal->ends_at_ms);
    pthread_mutex_unlock(&hold->client->renewer.mutex);
    return good;
}

void lease_mark_gone(dlock_hold *hold)
{
    pthread_mutex_lock(&hold->client->renewer.mutex);
    lose(hold, LOSS_GONE);
    pthread_mutex_unlock(&hold->client->renewer.mutex);
}
