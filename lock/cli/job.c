#include "lock/cli/job.h"

#include "common/clock.h"
#include "lock/cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNAL_BASE = 128, POLL_MS = 10, KILL_MS = 1000 };

/* It reads the job's group, and then waits for a second line. If the pipe closes without one, the
 * holder has died. It is a shell in a session of its own, so `pkill -9 dlock` does not reach it. */
static const char GUARD[] = "trap '' HUP INT QUIT TERM; read -r group || exit; "
                            "read -r _ || kill -s KILL -- \"-$group\"";

static bool start_guard(job *job)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (job->guard = fork()) < 0)
        return false;
    if (job->guard == 0) {
        setsid();
        dup2(ends[0], STDIN_FILENO);
        closefrom(STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", GUARD, NULL);
        _exit(NOT_FOUND);
    }
    close(ends[0]);
    job->guard_pipe = ends[1];
    return true;
}

static _Noreturn void become_command(const job *job, char **command, string_list variables)
{
    setpgid(0, 0);
    dprintf(job->guard_pipe, "%d\n", (int)getpid());
    for (; *variables != NULL; variables += 2)
        setenv(variables[0], variables[1], true);
    signals_restore();
    execvp(command[0], command);
    int error = errno;
    dprintf(STDERR_FILENO, "dlock: cannot run %s: %s\n", command[0], strerror(error));
    _exit(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

bool job_start(job *job, char **command, string_list variables)
{
    /* The job's orphans become our children. Otherwise their zombies could keep the group alive. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!start_guard(job) || (job->pid = fork()) < 0)
        return false;
    if (job->pid == 0)
        become_command(job, command, variables);
    setpgid(job->pid, job->pid); /* Whichever of the two runs first makes the group. */
    return true;
}

void job_update(job *job)
{
    job->stopped_by = 0;
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (child != job->pid)
            continue;
        job->has_ended = !WIFSTOPPED(status);
        if (WIFSTOPPED(status))
            job->stopped_by = WSTOPSIG(status);
        else
            job->exit_status =
                WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_BASE + WTERMSIG(status);
    }
}

void job_signal(const job *job, int signal)
{
    kill(-job->pid, signal);
}

static bool group_ends_within(job *job, int64_t duration_ms)
{
    for (int64_t end_ms = clock_ms() + duration_ms;; clock_sleep_ms(POLL_MS)) {
        job_update(job);
        if (kill(-job->pid, 0) != 0)
            return true;
        if (clock_ms() >= end_ms)
            return false;
    }
}

void job_terminate(job *job, int64_t kill_after_ms)
{
    job_signal(job, SIGTERM);
    job_signal(job, SIGCONT); /* A stopped process would not see the SIGTERM. */
    if (group_ends_within(job, kill_after_ms))
        return;
    job_signal(job, SIGKILL);
    group_ends_within(job, KILL_MS);
}

void job_close(job *job)
{
    dprintf(job->guard_pipe, "the job has ended\n");
    close(job->guard_pipe);
    waitpid(job->guard, NULL, 0);
}
