/* What `dlock` says about a lock, and about a call that failed. */
#pragma once

#include "lock/cli/settings.h"

#include <stdio.h>

/* One line, such as "nightly is held by OWNER (host web1, process 42), for 29.5 s more, ...". */
void describe_lock(FILE *output, const char *name, const dlock_info *info);
/* Prints the library's message, and returns the exit status for `status`. */
int describe_failure(dlock_status status);
