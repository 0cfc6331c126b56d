/* Where a line of text ends. Each function returns how many bytes of `text` go on its first line,
 * which has `width` columns, and ends at a newline at the latest. */
#pragma once

/* Ends the line before a space, or beside a wide character where Unicode allows it. A flag, a path
 * or a hyphenated name stays whole, even if that makes the line too long. */
int wrap_words(const char *text, int width);
/* Ends it after any character. */
int wrap_characters(const char *text, int width);
