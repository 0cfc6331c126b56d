#include "common/backoff.h"

#include "common/clock.h"
#include "common/random.h"

enum { MAX_DOUBLINGS = 16 };
enum { FREE_TRIES = 10, FIRST_PAUSE_MS = 2, LONGEST_PAUSE_MS = 100, FORGET_AFTER_MS = 1000 };

int64_t backoff_pause_ms(int failures, int64_t first_ms, int64_t longest_ms)
{
    int64_t pause_ms = min(first_ms << min(failures, MAX_DOUBLINGS), longest_ms);
    return pause_ms - random_below(pause_ms / 2 + 1);
}

int64_t backoff_left_ms(const backoff *backoff)
{
    return max(backoff->next_try_ms - clock_ms(), 0);
}

void backoff_count_try(backoff *backoff)
{
    int64_t now_ms = clock_ms();
    if (now_ms > backoff->next_try_ms + FORGET_AFTER_MS)
        backoff->tries = 0;
    backoff->tries = (int)min(backoff->tries + 1, FREE_TRIES + MAX_DOUBLINGS);
    backoff->next_try_ms = now_ms;
    if (backoff->tries >= FREE_TRIES)
        backoff->next_try_ms +=
            backoff_pause_ms(backoff->tries - FREE_TRIES, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
}
