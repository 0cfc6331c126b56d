/* Standard error, written by a thread of its own, so that a reader that stops blocks nobody else.
 * O_NONBLOCK would not do: it would also affect every process that shares the descriptor. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if the thread cannot be started. From then on, exit() waits for the lines that are left,
 * for as long as standard error keeps taking them, and 10 s at most. */
bool log_writer_start(void);
/* Adds the newline. The line is dropped if too many are waiting, or if it is NULL. */
void log_writer_add(const char *line);
int64_t log_writer_dropped_lines(void);
