/* Looks at a lock in Redis from outside, and breaks it. See backend_driver. */
#pragma once

#include "lock/kind.h"

dlock_status redis_inspect_lock(void *servers, operation *op, const char *name, bool with_token,
                                dlock_info *info);
dlock_status redis_break_lock(void *servers, operation *op, const char *name, const char *owner);

/* Reads the answer of inspect_lock.lua. */
void redis_read_inspection(const char *answer, dlock_info *info);
