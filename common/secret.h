/* Access tokens. */
#pragma once

#include <stdbool.h>

/* The comparison takes the same time wherever the two differ, so timing reveals nothing. */
bool secret_matches(const char *offered, const char *secret);
