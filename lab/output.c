#include "lab/output.h"

#include "lab/processes/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CANNOT_WRITE "cannot write to standard output: %s"

/* Why the output is incomplete, or NULL if it is whole. */
static const char *flush_error(void)
{
    if (ferror(stdout))
        putchar('\n'); /* stdio forgets why a write failed, so this asks again. */
    if (fflush(stdout) != 0)
        return strerror(errno);
    return ferror(stdout) ? "an earlier write failed" : NULL;
}

/* It runs after the harness has cleaned up, so it cannot call harness_fail. */
static void check_at_exit(void)
{
    const char *error = flush_error();
    if (error == NULL)
        return;
    fprintf(stderr, "overspend: " CANNOT_WRITE "\n", error);
    _exit(2);
}

void output_watch(void)
{
    /* If it is closed, the next file or socket to be opened would get the output. */
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
        harness_fail(CANNOT_WRITE, "it is closed");
    atexit(check_at_exit);
}

void output_flush(void)
{
    const char *error = flush_error();
    if (error != NULL)
        harness_fail(CANNOT_WRITE, error);
}
