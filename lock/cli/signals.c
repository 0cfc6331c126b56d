#include "lock/cli/signals.h"

#include "common/clock.h"
#include "common/text.h"

#include <errno.h>
#include <pthread.h>

static const int ENDINGS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
static const int OTHERS_FOR_JOB[] = {SIGTSTP, SIGCONT, SIGWINCH};

static sigset_t first_mask, endings, for_job, awaited;

static void add_unless_ignored(sigset_t *set, const int *signals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        if (action.sa_handler != SIG_IGN)
            sigaddset(set, signals[i]);
    }
}

void signals_block(void)
{
    sigemptyset(&endings);
    add_unless_ignored(&endings, ENDINGS, COUNT(ENDINGS));
    for_job = endings;
    add_unless_ignored(&for_job, OTHERS_FOR_JOB, COUNT(OTHERS_FOR_JOB));
    sigaddset(&endings, SIGNAL_FRONT_ENDED);

    sigorset(&awaited, &endings, &for_job);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGNAL_LOCK_LOST);
    signal(SIGCHLD, SIG_DFL); /* While it is ignored, no exit status is kept. */

    /* Neither a closed pipe nor a write to the terminal may stop the holder. */
    sigset_t blocked = awaited;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &blocked, &first_mask);
}

void signals_restore(void)
{
    pthread_sigmask(SIG_SETMASK, &first_mask, NULL);
}

int signals_await(int64_t deadline_ms)
{
    int signal;
    do {
        struct timespec timeout = clock_timespec(max(deadline_ms - clock_ms(), 0));
        signal = sigtimedwait(&awaited, NULL, deadline_ms == NEVER ? NULL : &timeout);
    } while (signal < 0 && errno == EINTR);
    return signal > 0 ? signal : 0;
}

bool signal_is_for_job(int signal)
{
    return signal != 0 && sigismember(&for_job, signal) == 1;
}

void signals_handle_endings(void (*handler)(int))
{
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    for (int each = 1; each <= SIGRTMAX; each++) {
        if (sigismember(&endings, each) == 1)
            signal(each, handler != NULL ? handler : SIG_DFL);
    }
    if (handler != NULL)
        pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
}
