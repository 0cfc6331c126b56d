/* The process of `dlock run` that holds the lock and supervises the job. run.c says why there are
 * two. */
#pragma once

#include "lock/cli/settings.h"

#include <sys/types.h>

/* The process that the user started. */
typedef struct {
    pid_t pid, group;
    int status_pipe; /* It exits with the byte that it reads from here. */
} front;

void holder_run(const settings *settings, const front *front);
