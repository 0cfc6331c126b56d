/* The command of `dlock run`. It leads a process group, so that its children can be ended with it.
 */
#pragma once

#include "common/text.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    bool has_ended;
    int exit_status; /* As a shell gives it: 128 plus the number of a signal that ended it. */
    int stopped_by;  /* The signal that has just stopped it, or 0. */

    pid_t guard; /* A shell that kills the group if this process dies. */
    int guard_pipe;
} job;

/* `variables` are names and values in turn. False, with errno, if no process could be started. */
bool job_start(job *job, char **command, string_list variables);
/* Call it after SIGCHLD. */
void job_update(job *job);
/* To its whole group. */
void job_signal(const job *job, int signal);
/* Sends SIGTERM to its group, and SIGKILL to whatever is left after `kill_after_ms`. */
void job_terminate(job *job, int64_t kill_after_ms);
/* Once it has ended: sends the guard away. */
void job_close(job *job);
