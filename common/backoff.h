/* Pauses between tries that keep failing. They grow up to a bound, and are partly random, so that
 * clients that failed together do not all come back together. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The pause after `failures` earlier pauses. It doubles each time, less up to half at random. */
int64_t backoff_pause_ms(int failures, int64_t first_ms, int64_t longest_ms);

/* Limits how often one connection is opened. The first few tries need no pause, and a second
 * without a try starts the count again. It starts as all zeroes, and is for one thread at a time.
 */
typedef struct {
    int tries;
    int64_t next_try_ms;
} backoff;

/* How long until the next try is allowed. 0 if it is allowed now. */
int64_t backoff_left_ms(const backoff *backoff);
/* Call it as a try begins, so that the time that a slow try takes counts as its pause. */
void backoff_count_try(backoff *backoff);
