/* The ways to wait that lock/kind.h offers. */
#include "lock/kind.h"

enum { ARTICLE_TRIES = 3, ARTICLE_PAUSE_MS = 15, MAX_PAUSE_MS = 100 };

bool wait_a_while(dlock_hold *hold, int64_t max_ms)
{
    return operation_wait(hold->op, max_ms);
}

bool wait_until_woken(dlock_hold *hold)
{
    return wait_a_while(hold, LOOK_AGAIN_MS);
}

dlock_status try_three_times(dlock_hold *hold, lock_attempt *attempt)
{
    dlock_status status = attempt(hold);
    for (int tries = 1; status == DLOCK_BUSY && tries < ARTICLE_TRIES; tries++) {
        if (!wait_a_while(hold, random_below(ARTICLE_PAUSE_MS)))
            break;
        status = attempt(hold);
    }
    return status;
}

/* The pauses grow, so that many waiters do not keep Redis too busy to serve the holder. */
dlock_status retry_until_deadline(dlock_hold *hold, lock_attempt *attempt)
{
    dlock_status status = attempt(hold);
    for (int64_t pause_ms = ARTICLE_PAUSE_MS; status == DLOCK_BUSY; pause_ms += 2) {
        if (!wait_a_while(hold, random_below(min(pause_ms, MAX_PAUSE_MS))))
            break;
        status = attempt(hold);
    }
    return status;
}
