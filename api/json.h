/* What cJSON lacks: a report of failed allocations, and more ways to add a member. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

/* When an allocation fails, cJSON leaves a member out, or calls valid text a syntax error. After
 * json_watch_allocations, each thread can ask whether that has happened to it. */
void json_watch_allocations(void);
bool json_ran_out_of_memory(void);
void json_forget_failures(void);

/* Writes every digit. cJSON's own numbers would print a large amount as 1e+15. */
void json_add_whole(cJSON *object, const char *name, int64_t number);
void json_add_text_or_null(cJSON *object, const char *name, const char *text);
/* As RFC 3339, in UTC. */
void json_add_time(cJSON *object, const char *name, int64_t unix_ms);
/* Copies neither string, so both must last until the document is freed. */
void json_add_text_reference(cJSON *object, const char *name, const char *text);
