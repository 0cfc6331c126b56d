#include "api/log_writer.h"

#include "api/json.h"
#include "common/thread.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1024 * 1024, EXIT_STALL_MS = 1000, MAX_EXIT_MS = 10000 };

typedef struct {
    size_t length;
    char bytes[BUFFER_BYTES];
} buffer;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* Guards the next three lines. */
static buffer buffers[2]; /* The thread writes one while the other fills. */
static buffer *filling = &buffers[0];
static bool is_writing;

static event has_lines, made_progress;
static atomic_int_fast64_t dropped_lines;

void log_writer_add(const char *line)
{
    size_t length = line != NULL ? strlen(line) : 0;
    pthread_mutex_lock(&mutex);
    if (line != NULL && length < BUFFER_BYTES - filling->length) {
        memcpy(filling->bytes + filling->length, line, length);
        filling->length += length;
        filling->bytes[filling->length++] = '\n';
    } else {
        dropped_lines++;
    }
    pthread_mutex_unlock(&mutex);
    event_signal(&has_lines);
}

int64_t log_writer_dropped_lines(void)
{
    return dropped_lines;
}

/* Returns how many bytes it wrote: fewer than `length` if the reader is gone, or the disk full. */
static size_t write_bytes(const char *bytes, size_t length)
{
    size_t done = 0;
    while (done < length) {
        ssize_t written = write(STDERR_FILENO, bytes + done, length - done);
        if (written > 0)
            done += (size_t)written;
        else if (written < 0 && errno == EAGAIN) /* Another process has set O_NONBLOCK. */
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        else
            break;
    }
    event_signal(&made_progress);
    return done;
}

/* A pipe takes up to PIPE_BUF bytes in one piece, so no other writer can split these lines. */
static void write_lines(const char *next, const char *end)
{
    while (next < end) {
        size_t length = (size_t)min(end - next, PIPE_BUF);
        const char *last_newline = memrchr(next, '\n', length);
        if (last_newline != NULL)
            length = (size_t)(last_newline + 1 - next);
        for (size_t i = write_bytes(next, length); i < length; i++)
            dropped_lines += next[i] == '\n';
        next += length;
    }
}

static bool report_dropped(int64_t count)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    cJSON *report = cJSON_CreateObject();
    json_add_time(report, "time", now.tv_sec * 1000 + now.tv_nsec / 1000000);
    json_add_whole(report, "dropped_lines", count);
    cJSON_AddStringToObject(report, "detail", "standard error did not take these lines in time");
    char line[256];
    bool printed = cJSON_PrintPreallocated(report, line, sizeof line - 1, false);
    cJSON_Delete(report);
    if (!printed)
        return false;
    size_t length = strlen(line);
    line[length++] = '\n';
    return write_bytes(line, length) == length;
}

/* Takes what has gathered. Until the next call, nobody else touches that buffer. */
static const buffer *swap_buffers(void)
{
    pthread_mutex_lock(&mutex);
    const buffer *taken = filling;
    filling = &buffers[taken == &buffers[0]];
    filling->length = 0;
    is_writing = taken->length > 0;
    pthread_mutex_unlock(&mutex);
    return taken;
}

static void *write_forever(void *unused)
{
    for (int64_t reported = 0;;) {
        const buffer *taken = swap_buffers();
        if (taken->length == 0) {
            event_signal(&made_progress);
            event_wait(&has_lines, NEVER);
            continue;
        }
        int64_t dropped = dropped_lines; /* These came after the lines that were just taken. */
        write_lines(taken->bytes, taken->bytes + taken->length);
        if (dropped > reported && report_dropped(dropped - reported))
            reported = dropped;
    }
    return unused;
}

static bool is_flushed(void)
{
    pthread_mutex_lock(&mutex);
    bool flushed = !is_writing && filling->length == 0;
    pthread_mutex_unlock(&mutex);
    return flushed;
}

/* Whether a write would block now. If not, the thread is only waiting for a processor or a disk. */
static bool is_full(void)
{
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) == 0;
}

static void flush_at_exit(void)
{
    int64_t deadline_ms = clock_ms() + MAX_EXIT_MS;
    while (!is_flushed() && clock_ms() < deadline_ms) {
        if (!event_wait(&made_progress, clock_ms() + EXIT_STALL_MS) && is_full())
            return;
    }
}

bool log_writer_start(void)
{
    pthread_t thread;
    return thread_start(&thread, write_forever, NULL) && pthread_detach(thread) == 0 &&
           atexit(flush_at_exit) == 0;
}
