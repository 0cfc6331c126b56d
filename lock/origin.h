/* A holder's origin is "HOST:PID". The library stores it with each lock, so that people can find
 * the process that holds one. Where the lock has an owner's name, it follows that after an @. */
#pragma once

#include "lock/dlock.h"

#include <sys/types.h>

enum { ORIGIN_SIZE = 80 };

void origin_of_process(pid_t pid, char origin[ORIGIN_SIZE]);
/* These fill in info->host and info->pid, as far as the text has them. */
void origin_read(const char *origin, dlock_info *info);
void origin_read_from_owner(dlock_info *info);
