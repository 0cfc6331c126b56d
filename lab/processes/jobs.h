#pragma once

#include <stddef.h>

/* Calls job(context, index) for each index below `count`, in order, on `threads` threads. Returns
 * when all the jobs are done. */
void jobs_run(size_t count, size_t threads, void (*job)(void *context, size_t index),
              void *context);
