#include "lab/processes/harness.h"

#include "common/thread.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PROCESSES = 512, CANNOT_RUN = 127, NOBODY = 65534, LEAST_FREE_BYTES = 64 * 1024 };
enum { QUIT_MS = 5000, QUIT_POLL_MS = 2 };

typedef struct {
    const spawn_options *options;
    char **environment;
    pid_t pid;
    event done;
} launch;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* Guards `running` and `wanted`. */
static pid_t running[MAX_PROCESSES];
static launch *wanted;
static event launch_wanted;

static char folder[PATH_MAX];
static pid_t cleanup_process;
static int cleanup_pipe;
static sigset_t stop_signals;
static int status_when_stopped;

/* Each process group has a file, from which the clean-up shell learns whom to kill. */
#define GROUP_FILE(pid) JOINED(PATH_MAX + 32, folder, "/group.", DECIMAL(pid))
/* A second file says that the process quits by itself. */
#define QUIT_FILE(pid) JOINED(PATH_MAX + 32, folder, "/quits.", DECIMAL(pid))

/* A child may make a group of its own, as `timeout` does. It is still in the session. */
static void kill_session(pid_t session)
{
    DIR *processes = opendir("/proc");
    if (processes == NULL)
        return;
    for (const struct dirent *each; (each = readdir(processes)) != NULL;) {
        int64_t pid;
        if (!text_to_whole(each->d_name, INT_MAX, &pid) || getsid((pid_t)pid) != session)
            continue;
        kill((pid_t)-pid, SIGKILL);
        kill((pid_t)pid, SIGKILL);
    }
    closedir(processes);
}

static void kill_and_reap(pid_t pid)
{
    kill(pid, SIGKILL); /* It may not have made its group yet. */
    kill(-pid, SIGKILL);
    kill_session(pid);
    unlink(GROUP_FILE(pid));
    unlink(QUIT_FILE(pid));
    waitpid(pid, NULL, 0);
}

static void let_quit(pid_t pid)
{
    kill(pid, SIGQUIT);
    for (int64_t end_ms = clock_ms() + QUIT_MS; !harness_has_ended(pid) && clock_ms() < end_ms;)
        clock_sleep_ms(QUIT_POLL_MS);
}

/* Keeps the mutex, so that no other thread starts anything while the program exits. */
static void clean_up(void)
{
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < MAX_PROCESSES; i++) {
        if (running[i] != 0 && access(QUIT_FILE(running[i]), F_OK) == 0)
            let_quit(running[i]);
        if (running[i] != 0)
            kill_and_reap(running[i]);
    }
    close(cleanup_pipe);
    waitpid(cleanup_process, NULL, 0);
}

static _Noreturn void exit_lab(int status, const char *message)
{
    static pthread_mutex_t first_to_exit = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_to_exit);
    if (cleanup_process != 0)
        clean_up();
    fflush(stdout);
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    fputs(message, stderr);
    _exit(status);
}

void harness_fail(const char *format, ...)
{
    char why[HARNESS_MESSAGE_SIZE];
    char line[sizeof why + 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "overspend: %s\n", why);
    exit_lab(2, line);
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
    exit_lab(status_when_stopped, "");
}

static bool leave_root(const char *own_folder)
{
    int descriptor = open(own_folder, O_RDONLY | O_DIRECTORY); /* It is 3. */
    if (descriptor < 0 || chdir("/") != 0)
        return false;
    return geteuid() != 0 || (fchown(descriptor, NOBODY, NOBODY) == 0 && setgroups(0, NULL) == 0 &&
                              setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

static _Noreturn void exec_command(const launch *launch, pid_t lab)
{
    setsid(); /* Only the lab gets Ctrl-C. It then ends its processes itself. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    const spawn_options *options = launch->options;
    int output = open(options->output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(options->errors != NULL ? open(options->errors, O_WRONLY | O_CREAT | O_TRUNC, 0600)
                                 : output,
         STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    bool may_run = options->own_folder == NULL || leave_root(options->own_folder);
    /* Only now, since a change of user clears it. */
    prctl(PR_SET_PDEATHSIG, options->quits_by_itself ? SIGQUIT : SIGKILL);
    if (may_run && getppid() == lab)
        execvpe(options->command[0], (char *const *)options->command, launch->environment);
    _exit(CANNOT_RUN);
}

/* Linux sends the PR_SET_PDEATHSIG signal when the thread that forked ends, even if its process
 * goes on. So this thread, which never ends, does all the forking. */
static void *run_launcher(void *unused)
{
    (void)unused;
    pid_t lab = getpid();
    while (event_wait(&launch_wanted, NEVER)) {
        launch *launch = wanted;
        if ((launch->pid = fork()) == 0)
            exec_command(launch, lab);
        event_signal(&launch->done);
    }
    return NULL;
}

/* Starts a shell that kills what is left, and removes the temporary folder, when its pipe from the
 * lab closes. That works even if the lab is ended by SIGKILL. */
static void start_cleanup_process(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (cleanup_process = fork()) < 0)
        harness_fail("cannot start a process: %s", strerror(errno));
    if (cleanup_process == 0) {
        setsid();
        dup2(ends[0], STDIN_FILENO);
        closefrom(STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c",
              "PATH=$PATH:/usr/bin:/bin; "
              "read -r _; for f in \"$0\"/quits.*; do for _ in 1 2 3 4 5 6 7 8 9 10; do "
              "kill -0 \"${f##*.}\" && sleep 0.3; done; done; "
              "for f in \"$0\"/group.*; do kill -s KILL -- \"-${f##*.}\"; done; "
              "rm -rf \"$0\" || { sleep 1; rm -rf \"$0\"; }",
              folder, NULL);
        _exit(CANNOT_RUN);
    }
    close(ends[0]);
    cleanup_pipe = ends[1];
}

/* A user's own settings would send the lab's nodes to servers that it did not start. */
static void forget_variables(const char *prefix)
{
    for (char **entry = environ; *entry != NULL;) {
        char *name = strndup(*entry, strcspn(*entry, "="));
        if (name == NULL || strncmp(name, prefix, strlen(prefix)) != 0 || unsetenv(name) != 0)
            entry++;
        free(name);
    }
}

void harness_check_folder(void)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/room-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    int error = file < 0 ? errno : posix_fallocate(file, 0, LEAST_FREE_BYTES);
    if (error != 0)
        harness_fail("cannot write in %s: %s. Set TMPDIR to a folder that has room", folder,
                     strerror(error));
    close(file);
    unlink(path);
}

void harness_open(int stop_status)
{
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/overspend-XXXXXX", base != NULL && *base ? base : "/tmp");
    if (mkdtemp(folder) == NULL)
        harness_fail("cannot make %s: %s. Set TMPDIR to a folder you may write in", folder,
                     strerror(errno));
    start_cleanup_process();
    atexit(clean_up);
    harness_check_folder();
    forget_variables("REIMBURSED_");
    forget_variables("PG");

    status_when_stopped = stop_status;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGHUP);
    sigaddset(&stop_signals, SIGQUIT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    harness_start_thread(await_stop_signal, NULL);
    harness_start_thread(run_launcher, NULL);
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

/* The lab's environment, with those variables in place of any that have the same names. */
static char **environment_with(string_list variables)
{
    size_t count = string_list_length(variables);
    char **environment =
        harness_allocate(count + string_list_length((string_list)environ) + 1, sizeof(char *));
    memcpy(environment, variables, count * sizeof(char *));
    for (char **entry = environ; *entry != NULL; entry++) {
        string_list same = variables;
        while (*same != NULL && strncmp(*same, *entry, strcspn(*same, "=") + 1) != 0)
            same++;
        if (*same == NULL)
            environment[count++] = *entry;
    }
    return environment;
}

pid_t harness_spawn(const spawn_options *options)
{
    unlink(options->output);
    launch launch = {.options = options,
                     .environment =
                         environment_with(options->variables ? options->variables : ARGV(NULL)),
                     .pid = -1};
    pthread_mutex_lock(&mutex);
    pid_t *slot = slot_of(0);
    if (slot != NULL) {
        wanted = &launch;
        event_signal(&launch_wanted);
        event_wait(&launch.done, NEVER);
        wanted = NULL;
        *slot = launch.pid > 0 ? launch.pid : 0;
        if (launch.pid > 0)
            close(open(GROUP_FILE(launch.pid), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
        if (launch.pid > 0 && options->quits_by_itself)
            close(open(QUIT_FILE(launch.pid), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    }
    pthread_mutex_unlock(&mutex);
    free(launch.environment);
    if (launch.pid < 0)
        harness_fail("cannot start %s: too many processes", options->command[0]);
    return launch.pid;
}

int harness_exit_status(pid_t pid)
{
    siginfo_t status = {0};
    waitid(P_PID, (id_t)pid, &status, WEXITED | WNOHANG | WNOWAIT);
    return status.si_code == CLD_EXITED ? status.si_status : -status.si_status;
}

bool harness_could_not_run(pid_t pid)
{
    return harness_exit_status(pid) == CANNOT_RUN;
}

bool harness_has_ended(pid_t pid)
{
    siginfo_t status = {0};
    return waitid(P_PID, (id_t)pid, &status, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           status.si_pid != 0;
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
    kill(-pid, SIGSTOP);
    waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
}
