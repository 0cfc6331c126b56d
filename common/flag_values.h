/* Parsers for the FLAG_CUSTOM flags that several programs have. */
#pragma once

#include "common/text.h"

#define MAX_DURATION_MS INT64_C(86400000)

/* Sets a const char *, which may not be empty. */
bool flag_parse_servers(const char *text, void *field, char *error);
/* These set an int64_t. "forever" is INT64_MAX. */
bool flag_parse_ms(const char *text, void *field, char *error);
bool flag_parse_positive_ms(const char *text, void *field, char *error);
bool flag_parse_ms_or_forever(const char *text, void *field, char *error);
