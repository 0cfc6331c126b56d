#include "common/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t string_list_length(string_list list)
{
    size_t length = 0;
    while (list[length] != NULL)
        length++;
    return length;
}

/* Each claim formats about ten numbers. With printf, that took 5% of its time. */
const char *text_from_number(char text[DECIMAL_SIZE], int64_t number)
{
    char digits[DECIMAL_SIZE] = "";
    char *first = digits + DECIMAL_SIZE - 1;
    for (int64_t rest = number; rest != 0 || *first == '\0'; rest /= 10)
        *--first = (char)('0' + llabs(rest % 10));
    if (number < 0)
        *--first = '-';
    text_copy(text, DECIMAL_SIZE, first);
    return text;
}

bool text_copy(char *to, size_t size, const char *text)
{
    if (memccpy(to, text, '\0', size) != NULL)
        return true;
    to[size - 1] = '\0';
    return false;
}

const char *text_join(char *to, size_t size, string_list parts)
{
    to[0] = '\0';
    size_t used = 0;
    for (; *parts != NULL && text_copy(to + used, size - used, *parts); parts++)
        used += strlen(*parts);
    return to;
}

bool text_to_whole(const char *text, int64_t largest, int64_t *number)
{
    int64_t value = 0;
    if (*text == '\0')
        return false;
    for (; *text != '\0'; text++) {
        int digit = *text - '0';
        if (digit < 0 || digit > 9 || digit > largest || value > (largest - digit) / 10)
            return false;
        value = value * 10 + digit;
    }
    *number = value;
    return true;
}

void text_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    if (wanted < 0 || used + (size_t)wanted < size)
        return;
    size_t end = size - 1;
    while (end > used && (text[end - 1] & 0xC0) == 0x80)
        end--;
    if (end > used && (text[end - 1] & 0xC0) == 0xC0)
        end--;
    text[end] = '\0';
}

void text_append_words(char *text, size_t size, string_list words)
{
    for (; *words != NULL; words++)
        text_append(text, size, "%s%s", *text != '\0' ? " " : "",
                    **words != '\0' ? *words : "\"\"");
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}
