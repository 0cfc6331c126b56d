/* Numbers to and from text, and short messages. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A NULL-terminated list of strings, such as a command and its arguments. */
typedef const char *const *string_list;
#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})
size_t string_list_length(string_list list);

enum { DECIMAL_SIZE = 24, MESSAGE_SIZE = 640 };

/* A number as text that lives until the end of the enclosing block. */
#define DECIMAL(number) text_from_number((char[DECIMAL_SIZE]){0}, number)
const char *text_from_number(char text[DECIMAL_SIZE], int64_t number);

/* Accepts plain digits and nothing else, up to `largest`. */
bool text_to_whole(const char *text, int64_t largest, int64_t *number);

/* Copies as much as fits, and is false if that was not all. Far cheaper than snprintf. */
bool text_copy(char *to, size_t size, const char *text);

/* Writes the parts one after another, and returns `to`. Whatever does not fit is dropped. */
const char *text_join(char *to, size_t size, string_list parts);
/* The same, as text that lives until the end of the enclosing block. */
#define JOINED(size, ...) text_join((char[size]){0}, size, ARGV(__VA_ARGS__))

/* Adds to `text`. Whatever does not fit is dropped, never half a UTF-8 character. */
__attribute__((format(printf, 3, 4))) void text_append(char *text, size_t size, const char *format,
                                                       ...);

/* Adds each word after a space. An empty word is shown as "". */
void text_append_words(char *text, size_t size, string_list words);

/* Writes why something failed into a MESSAGE_SIZE buffer, and is false: `return FAIL(...)`. */
#define FAIL(message, ...)                                                                         \
    ((message)[0] = '\0', text_append(message, MESSAGE_SIZE, __VA_ARGS__), false)

/* The same, for a caller with its own way to report failure. */
#define EXPLAIN(message, ...) ((void)FAIL(message, __VA_ARGS__))

/* Cuts the spaces off both ends, in place. */
char *text_trim(char *text);
