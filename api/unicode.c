#include "api/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <uninorm.h>
#include <unistr.h>

static const wchar_t SPACES[] =
    L" \t\r\n\u00A0\u2000\u2001\u2002\u2003\u2007\u2009\u200B\u202F\u3000\uFEFF";

bool unicode_next(const char **text, wchar_t *character)
{
    ucs4_t decoded = 0;
    int length = u8_strmbtouc(&decoded, (const uint8_t *)*text);
    *character = (wchar_t)decoded;
    *text += length > 0 ? length : 0;
    return length > 0;
}

static size_t valid_length(const char *text)
{
    const char *invalid = (const char *)u8_check((const uint8_t *)text, strlen(text));
    return invalid != NULL ? (size_t)(invalid - text) : strlen(text);
}

bool unicode_is_valid(const char *text)
{
    return text[valid_length(text)] == '\0';
}

void unicode_repair(char *text)
{
    while (*(text += valid_length(text)) != '\0')
        *text = '?';
}

void unicode_compose(char *text, size_t size)
{
    if (!unicode_is_valid(text))
        return;
    /* With this buffer, a lack of memory cannot leave an account's code in another form. */
    uint8_t buffer[1024];
    size_t length = sizeof buffer;
    uint8_t *composed =
        u8_normalize(UNINORM_NFC, (uint8_t *)text, strlen(text) + 1, buffer, &length);
    if (composed != NULL && length <= size)
        memcpy(text, composed, length);
    if (composed != buffer)
        free(composed);
}

char *unicode_trim(char *text)
{
    size_t start = 0;
    size_t end = 0;
    for (const char *at = text; *at != '\0';) {
        size_t here = (size_t)(at - text);
        wchar_t character;
        if (!unicode_next(&at, &character))
            at++;
        else if (wcschr(SPACES, character) != NULL)
            continue;
        start = end == 0 ? here : start;
        end = (size_t)(at - text);
    }
    text[end] = '\0';
    return text + start;
}
