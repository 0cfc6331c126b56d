#include "api/idempotency_key.h"

#include "api/unicode.h"

#include <stdio.h>
#include <string.h>

static bool too_long(char *error)
{
    return FAIL(error, "Idempotency-Key may have %d characters at most", MAX_KEY_CHARACTERS);
}

static bool unquote(char *text, char *error)
{
    char *out = text;
    const char *in = text + 1;
    for (; *in != '"' && *in != '\0'; in++) {
        in += in[0] == '\\' && (in[1] == '"' || in[1] == '\\');
        *out++ = *in;
    }
    bool closed = in[0] == '"' && in[1] == '\0';
    *out = '\0';
    return closed || FAIL(error, "Idempotency-Key opens a quote that does not close at its end");
}

static bool check_characters(const char *key, char *error)
{
    int count = 0;
    for (wchar_t character; unicode_next(&key, &character); count++) {
        if (character < ' ' || (character >= 0x7F && character < 0xA0))
            return FAIL(error, "Idempotency-Key may not hold control characters");
    }
    if (*key != '\0')
        return FAIL(error, "Idempotency-Key must be UTF-8");
    if (count == 0)
        return FAIL(error, "Idempotency-Key is empty; send one that is unique to this claim");
    return count <= MAX_KEY_CHARACTERS || too_long(error);
}

bool idempotency_key_read(const char *header, char key[IDEMPOTENCY_KEY_SIZE],
                          char error[MESSAGE_SIZE])
{
    char copy[2 * IDEMPOTENCY_KEY_SIZE];
    if ((size_t)snprintf(copy, sizeof copy, "%s", header) >= sizeof copy)
        return too_long(error);
    char *text = text_trim(copy);
    if ((*text == '"' && !unquote(text, error)) || !check_characters(text, error))
        return false;
    text_copy(key, IDEMPOTENCY_KEY_SIZE, text);
    return true;
}
