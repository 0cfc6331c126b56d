/* Looks at an advisory lock from outside, and breaks it. See backend_driver.
 *
 * A holder of the library's puts "dlock:TOKEN@HOST:PID" into its session's application_name, and
 * that is the owner's name. Any other holder is called "session:" and the number of its backend. */
#pragma once

#include "lock/kind.h"

#define POSTGRES_OWNER_PREFIX "dlock:"

dlock_status postgres_inspect_lock(void *pool, operation *op, const char *name, bool with_token,
                                   dlock_info *info);
dlock_status postgres_break_lock(void *pool, operation *op, const char *name, const char *owner);
