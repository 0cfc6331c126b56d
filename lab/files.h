/* Reads the files that users name, and the output of processes. */
#pragma once

#include <stddef.h>

/* The whole file, without a byte order mark. Free it. It ends the lab if the file cannot be read,
 * is larger than `max_bytes`, or is not UTF-8. */
char *files_read_text(const char *path, size_t max_bytes);
/* The file's end, or as much of it as fits. "" if there is no such file. */
void files_read_tail(const char *path, char *text, size_t size);
/* Ends the lab if the file could not be written. Call it before long work. It changes nothing. */
void files_check_writable(const char *path);
