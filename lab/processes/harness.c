#include "lab/processes/harness.h"

#include "common/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PROCESSES = 512, CANNOT_RUN = 127 };

typedef struct {
    string_list command;
    const char *log;
    pid_t pid;
    event done;
} launch;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* Guards `running` and `wanted`. */
static pid_t running[MAX_PROCESSES];
static launch *wanted;
static event launch_wanted;

static char folder[PATH_MAX];
static pid_t janitor;
static int janitor_pipe;
static sigset_t stop_signals;
static int status_when_stopped;

static void kill_and_reap(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

/* Keeps the mutex, so that no other thread starts anything while the program exits. */
static void clean_up(void)
{
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < MAX_PROCESSES; i++) {
        if (running[i] != 0)
            kill_and_reap(running[i]);
    }
    close(janitor_pipe);
    waitpid(janitor, NULL, 0);
}

static _Noreturn void leave(int status, const char *message)
{
    static pthread_mutex_t first_to_leave = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_to_leave);
    if (janitor != 0)
        clean_up();
    fflush(stdout);
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    fputs(message, stderr);
    _exit(status);
}

void harness_fail(const char *format, ...)
{
    char why[4 * MESSAGE_SIZE];
    char line[sizeof why + 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "overspend: %s\n", why);
    leave(2, line);
}

void *harness_allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (memory == NULL)
        harness_fail("out of memory");
    return memory;
}

void harness_start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (!thread_start(&thread, run, argument))
        harness_fail("cannot start a thread");
    pthread_detach(thread);
}

static void *await_stop_signal(void *unused)
{
    (void)unused;
    sigwait(&stop_signals, &(int){0});
    leave(status_when_stopped, "");
}

static _Noreturn void become(const launch *launch, pid_t lab)
{
    setsid(); /* Ctrl-C is for the lab, which then ends its children in order. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int log = open(launch->log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    if (getppid() == lab)
        execvp(launch->command[0], (char *const *)launch->command);
    _exit(CANNOT_RUN);
}

/* The death signal comes when the *thread* that forked ends, so one thread does all the forking. */
static void *launch_for_ever(void *unused)
{
    (void)unused;
    pid_t lab = getpid();
    while (event_wait(&launch_wanted, NEVER)) {
        launch *launch = wanted;
        if ((launch->pid = fork()) == 0)
            become(launch, lab);
        event_signal(&launch->done);
    }
    return NULL;
}

/* A shell that outlives even SIGKILL of the lab: it removes the folder when the pipe closes. */
static void start_janitor(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (janitor = fork()) < 0)
        harness_fail("cannot start a process: %s", strerror(errno));
    if (janitor == 0) {
        setsid();
        dup2(ends[0], STDIN_FILENO);
        closefrom(STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", "read -r _; rm -rf \"$0\" || { sleep 1; rm -rf \"$0\"; }",
              folder, NULL);
        _exit(CANNOT_RUN);
    }
    close(ends[0]);
    janitor_pipe = ends[1];
}

/* A user's own settings would send the lab's nodes to servers that it did not start. */
static void forget_service_settings(void)
{
    static const char PREFIX[] = "REIMBURSED_";
    for (char **entry = environ; *entry != NULL;) {
        char *name = strndup(*entry, strcspn(*entry, "="));
        if (name == NULL || strncmp(name, PREFIX, strlen(PREFIX)) != 0 || unsetenv(name) != 0)
            entry++;
        free(name);
    }
}

void harness_open(int stop_status)
{
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/overspend-XXXXXX", base != NULL && *base ? base : "/tmp");
    if (mkdtemp(folder) == NULL)
        harness_fail("cannot make %s: %s. Set TMPDIR to a folder you may write in", folder,
                     strerror(errno));
    start_janitor();
    atexit(clean_up);
    forget_service_settings();

    status_when_stopped = stop_status;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    harness_start_thread(await_stop_signal, NULL);
    harness_start_thread(launch_for_ever, NULL);
}

const char *harness_folder(void)
{
    return folder;
}

static pid_t *slot_of(pid_t pid)
{
    for (size_t i = 0; i < MAX_PROCESSES; i++) {
        if (running[i] == pid)
            return &running[i];
    }
    return NULL;
}

pid_t harness_spawn(string_list command, const char *log)
{
    unlink(log);
    launch launch = {.command = command, .log = log, .pid = -1};
    pthread_mutex_lock(&mutex);
    pid_t *slot = slot_of(0);
    if (slot != NULL) {
        wanted = &launch;
        event_signal(&launch_wanted);
        event_wait(&launch.done, NEVER);
        wanted = NULL;
        *slot = launch.pid > 0 ? launch.pid : 0;
    }
    pthread_mutex_unlock(&mutex);
    if (launch.pid < 0)
        harness_fail("cannot start %s: too many processes", command[0]);
    return launch.pid;
}

bool harness_has_ended(pid_t pid)
{
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)pid, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid != 0;
}

void harness_kill(pid_t pid)
{
    pthread_mutex_lock(&mutex);
    pid_t *slot = pid > 0 ? slot_of(pid) : NULL;
    if (slot != NULL) {
        kill_and_reap(pid);
        *slot = 0;
    }
    pthread_mutex_unlock(&mutex);
}

void harness_freeze(pid_t pid)
{
    kill(pid, SIGSTOP);
    waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
}
