/* dlock run. It is two processes: the front, which the user started, and the holder.
 *
 * The front only passes signals to the holder, and exits with the status that the holder sends.
 * So if the front is killed, the holder still has the lock while it ends the job. And for
 * --at-least-ms, the holder can keep the lock after the front has exited. */
#include "common/clock.h"
#include "lock/cli/holder.h"
#include "lock/cli/signals.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_holder(const settings *settings, const front *front)
{
    setpgid(0, 0); /* Ctrl-C must not reach it twice, and Ctrl-Z must not stop its renewals. */
    prctl(PR_SET_PDEATHSIG, SIGNAL_FRONT_ENDED);
    if (getppid() == front->pid)
        holder_run(settings, front);
    exit(0);
}

/* The holder's byte, or the end of the pipe, arrives as SIGCHLD. */
static int await_status(pid_t holder, int status_pipe)
{
    fcntl(status_pipe, F_SETOWN, getpid());
    fcntl(status_pipe, F_SETSIG, SIGCHLD);
    fcntl(status_pipe, F_SETFL, O_NONBLOCK | O_ASYNC);
    unsigned char status;
    ssize_t length;
    while ((length = read(status_pipe, &status, 1)) < 0) {
        int signal = signals_await(NEVER);
        if (signal_is_for_job(signal))
            kill(holder, signal);
    }
    if (length == 1)
        return status;
    fputs("dlock: the process that held the lock was killed, and so was the job\n", stderr);
    return EXIT_LOST;
}

int command_run(const settings *settings)
{
    signals_block();
    int ends[2];
    front front = {.pid = getpid(), .group = getpgrp()};
    pid_t holder = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (holder < 0) {
        perror("dlock: cannot start a process");
        return EXIT_SYSTEM;
    }
    front.status_pipe = ends[1];
    close(ends[holder == 0 ? 0 : 1]);
    if (holder == 0)
        become_holder(settings, &front);

    int exit_status = await_status(holder, ends[0]);
    if (settings->at_least_ms == 0)
        waitpid(holder, NULL, 0);
    return exit_status;
}
