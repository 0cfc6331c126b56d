/* Makes any bytes safe to show. What a program sends or prints must stay text. */
#pragma once

#include <stddef.h>

/* Adds the bytes to `text`, as many as fit. A control character, a backslash, and a byte that is
 * not part of valid UTF-8 each become \xNN. */
void escape_append(char *text, size_t size, const char *bytes, size_t length);
