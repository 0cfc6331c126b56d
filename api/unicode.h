/* UTF-8 text. Nothing here depends on the program's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <wchar.h>

/* Takes one character off the front of `*text`. False at its end, or at invalid UTF-8. */
bool unicode_next(const char **text, wchar_t *character);
bool unicode_is_valid(const char *text);
/* Puts a ? in place of each byte that is not valid UTF-8. */
void unicode_repair(char *text);
/* Rewrites it as NFC, in which é is one character however it was typed. Invalid UTF-8, or text
 * that would outgrow `size`, stays as it is. */
void unicode_compose(char *text, size_t size);
/* Cuts off, in place, the spaces that people type or paste: also no-break and full-width ones. */
char *unicode_trim(char *text);
