#include "lock/cli/holder.h"

#include "lock/cli/describe.h"
#include "lock/cli/signals.h"
#include "lock/cli/terminal.h"
#include "lock/client.h"

#include <fcntl.h>
#include <unistd.h>

enum { SIGNAL_BASE = 128, MAX_INHERITED_FILES = 1024 };

typedef struct {
    const settings *settings;
    const front *front;
    dlock_client *client;
    dlock_hold *hold;
    int64_t keep_until_ms; /* For --at-least-ms. */
    bool is_inherited[MAX_INHERITED_FILES];
} holder;

static dlock_cancellation cancellation;
static volatile sig_atomic_t cancelled_by;

static void cancel_wait(int signal)
{
    cancelled_by = signal;
    dlock_cancel(&cancellation);
}

static void wake_supervisor(dlock_hold *hold, void *context)
{
    (void)hold;
    (void)context;
    kill(getpid(), SIGNAL_LOCK_LOST);
}

static int describe_holders(const holder *holder)
{
    const settings *settings = holder->settings;
    char reason[MESSAGE_SIZE];
    text_copy(reason, sizeof reason, dlock_error_message());
    bool has_named_one = false;
    for (size_t i = 0; i < settings->name_count; i++) {
        dlock_info info;
        if (dlock_inspect(holder->client, settings->names[i], settings->kind, &info) != DLOCK_OK ||
            info.owner[0] == '\0')
            continue;
        fputs("dlock: ", stderr);
        describe_lock(stderr, settings->names[i], &info);
        has_named_one = true;
    }
    if (!has_named_one) /* It has been released since. */
        fprintf(stderr, "dlock: %s\n", reason);
    return EXIT_BUSY;
}

/* Returns 0, or the exit status. */
static int acquire(holder *holder)
{
    const settings *settings = holder->settings;
    dlock_status status = dlock_client_open(&settings->client, &holder->client);
    if (status != DLOCK_OK)
        return describe_failure(status);
    origin_of_process(holder->front->pid, holder->client->origin); /* The user knows that one. */

    dlock_options options = {.kind = settings->kind,
                             .wait_ms = settings->wait_ms,
                             .flags = DLOCK_RENEWED,
                             .on_lost = wake_supervisor,
                             .cancellation = &cancellation};
    signals_handle_endings(cancel_wait);
    status = dlock_hold_acquire_all(holder->client, settings->names, settings->name_count, &options,
                                    &holder->hold);
    signals_handle_endings(NULL);
    if (cancelled_by != 0)
        return SIGNAL_BASE + cancelled_by;
    if (status == DLOCK_OK)
        return 0;
    return status == DLOCK_BUSY ? describe_holders(holder) : describe_failure(status);
}

static bool start_job(const holder *holder, job *job)
{
    const settings *settings = holder->settings;
    char tokens[DLOCK_MAX_NAMES * DECIMAL_SIZE] = "";
    for (size_t i = 0; i < settings->name_count; i++)
        text_append(tokens, sizeof tokens, "%s%s", i > 0 ? " " : "",
                    DECIMAL(dlock_hold_token_of(holder->hold, settings->names[i])));
    return job_start(
        job, settings->command,
        ARGV("DLOCK_TOKEN", DECIMAL(dlock_hold_token(holder->hold)), "DLOCK_TOKENS", tokens));
}

/* False if the job had to be ended. */
static bool supervise(const holder *holder, job *job)
{
    while (!job->has_ended) {
        int signal = signals_await(NEVER);
        if (signal == SIGNAL_LOCK_LOST || signal == SIGNAL_FRONT_ENDED) {
            job_terminate(job, holder->settings->kill_after_ms);
            return false;
        }
        if (signal_is_for_job(signal))
            job_signal(job, signal);
        job_update(job);
        if (job->stopped_by != 0)
            terminal_follow_stop(job, holder->front->pid);
    }
    return true;
}

static int run_job(holder *holder)
{
    int64_t started_at_ms = clock_ms();
    job job = {0};
    if (!start_job(holder, &job)) {
        perror("dlock: cannot start a process");
        return EXIT_SYSTEM;
    }
    bool has_finished = supervise(holder, &job);
    job_close(&job);
    terminal_take_back(&job, holder->front->group);
    if (has_finished)
        holder->keep_until_ms = started_at_ms + holder->settings->at_least_ms;
    return job.exit_status;
}

/* Returns the exit status: the job's, unless it was not protected to its end. */
static int release(holder *holder, int exit_status)
{
    dlock_status status = dlock_hold_release(holder->hold);
    if (status != DLOCK_OK)
        describe_failure(status);
    dlock_client_close(holder->client);
    return status == DLOCK_LOST ? EXIT_LOST : exit_status;
}

static void report_to_front(const front *front, int exit_status)
{
    dprintf(front->status_pipe, "%c", exit_status);
}

/* Whoever waits for our output to end, such as cron or a pipe, must not wait for the lock. */
static void close_inherited_files(const holder *holder)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int file = 0; file < MAX_INHERITED_FILES; file++) {
        if (holder->is_inherited[file])
            dup2(nothing, file);
    }
}

/* A signal that ends this process leaves the lock to its lease, which keeps it for a while more. */
static void keep_lock_in_background(holder *holder, int exit_status)
{
    report_to_front(holder->front, exit_status);
    close_inherited_files(holder);
    for (int signal; (signal = signals_await(holder->keep_until_ms)) != 0;) {
        if (signal == SIGTERM || signal == SIGINT)
            _exit(0);
        if (signal == SIGNAL_LOCK_LOST)
            break;
    }
    release(holder, exit_status);
}

void holder_run(const settings *settings, const front *front)
{
    holder holder = {.settings = settings, .front = front};
    for (int file = 0; file < MAX_INHERITED_FILES; file++)
        holder.is_inherited[file] = fcntl(file, F_GETFD) >= 0;

    int exit_status = acquire(&holder);
    if (exit_status == 0)
        exit_status = run_job(&holder);
    if (clock_ms() < holder.keep_until_ms && dlock_hold_check(holder.hold) == DLOCK_OK)
        keep_lock_in_background(&holder, exit_status);
    else
        report_to_front(front, release(&holder, exit_status));
}
