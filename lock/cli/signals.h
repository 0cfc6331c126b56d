/* The signals of `dlock run`. Its processes block them all, and take them one at a time. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* These two wake the holder. */
#define SIGNAL_LOCK_LOST SIGRTMIN
#define SIGNAL_FRONT_ENDED (SIGRTMIN + 1)

/* Call it first. A signal that was ignored, as under nohup, stays ignored. */
void signals_block(void);
/* Goes back to how they were before signals_block. */
void signals_restore(void);
/* The next one, or 0 at the deadline. */
int signals_await(int64_t deadline_ms);

/* Whether the job should get this signal when dlock does. */
bool signal_is_for_job(int signal);
/* Sets the handler of each signal that asks dlock to end, and unblocks them. With NULL, it blocks
 * them again. */
void signals_handle_endings(void (*handler)(int));
