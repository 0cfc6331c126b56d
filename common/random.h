/* Random identifiers and numbers. */
#pragma once

#include <stdint.h>
#include <uuid/uuid.h>

void random_uuid(char text[UUID_STR_LEN]);
/* From 0 to limit - 1. It is meant for short pauses, so `limit` is 65,536 at most. */
int64_t random_below(int64_t limit);
