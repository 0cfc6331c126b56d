/* Ways to add a member to a JSON object that cJSON lacks. */
#pragma once

#include <cJSON.h>
#include <stdint.h>

/* Writes every digit. cJSON's own numbers would print a large amount as 1e+15. */
void json_add_whole(cJSON *object, const char *name, int64_t number);
void json_add_text_or_null(cJSON *object, const char *name, const char *text);
/* As RFC 3339, in UTC. */
void json_add_time(cJSON *object, const char *name, int64_t unix_ms);
/* Copies neither string, so both must last until the document is freed. */
void json_add_text_reference(cJSON *object, const char *name, const char *text);
