#include "lock/cli/describe.h"

#include <ctype.h>
#include <inttypes.h>

/* Another program chose this text, so it must not be able to steer the terminal. */
static void print_plainly(FILE *output, const char *text)
{
    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++)
        fprintf(output, iscntrl(*byte) ? "\\x%02x" : "%c", *byte);
}

void describe_lock(FILE *output, const char *name, const dlock_info *info)
{
    print_plainly(output, name);
    if (info->owner[0] == '\0') {
        fputs(" is free\n", output);
        return;
    }
    fputs(" is held by ", output);
    print_plainly(output, info->owner);
    if (info->host[0] != '\0') {
        fputs(" (host ", output);
        print_plainly(output, info->host);
        fprintf(output, info->pid != 0 ? ", process %" PRId64 ")" : ")", info->pid);
    }
    if (info->remaining_ms >= 0)
        fprintf(output, ", for %.1f s more unless it renews", (double)info->remaining_ms / 1000);
    else
        fputs(", with no end that the server can name", output);
    if (info->token != 0)
        fprintf(output, ", with token %" PRId64, info->token);
    fputc('\n', output);
}

int describe_failure(dlock_status status)
{
    static const int EXIT_STATUSES[] = {
        [DLOCK_BUSY] = EXIT_BUSY,
        [DLOCK_LOST] = EXIT_LOST,
        [DLOCK_UNAVAILABLE] = EXIT_UNAVAILABLE,
        [DLOCK_INVALID] = EXIT_USAGE,
        [DLOCK_CANCELLED] = EXIT_BUSY,
    };
    fprintf(stderr, "dlock: %s\n", dlock_error_message());
    return EXIT_STATUSES[status];
}
