/* The message of this thread's latest failed call of the public API. */
#pragma once

#include "common/text.h"

extern _Thread_local char report_message[MESSAGE_SIZE];

/* Writes the message, and is `status`. */
#define REPORT(status, ...) (EXPLAIN(report_message, __VA_ARGS__), status)
