/* The processes that the lab starts. However the lab ends, they end too, frozen ones included,
 * and their folder is removed. */
#pragma once

#include "common/text.h"

#include <limits.h>
#include <sys/types.h>

/* Call before any thread starts. After Ctrl-C or SIGTERM the program exits with `stop_status`. */
void harness_open(int stop_status);
const char *harness_folder(void);

/* Prints the message, cleans up, and exits with status 2. */
__attribute__((format(printf, 1, 2))) _Noreturn void harness_fail(const char *format, ...);
/* Returns zeroed memory, or calls harness_fail. */
void *harness_allocate(size_t count, size_t size);
/* Starts a thread, or calls harness_fail. The thread is detached, because Ctrl-C can end the
 * program before it could be joined. */
void harness_start_thread(void *(*run)(void *), void *argument);

/* Finds command[0] on PATH, and writes its output to `log`. */
pid_t harness_spawn(string_list command, const char *log);
bool harness_has_ended(pid_t pid);
/* Sends SIGKILL, and waits until the process has ended. */
void harness_kill(pid_t pid);
/* Sends SIGSTOP, and waits until the process has stopped. */
void harness_freeze(pid_t pid);
