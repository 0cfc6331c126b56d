#include "api/body.h"

#include "api/unicode.h"

#include <cJSON.h>
#include <string.h>
#include <strings.h>

#define EXAMPLE "{\"kmcode\": \"6602\", \"jine\": 100}"

/* A JSON value, and the position of its text in the body. */
typedef struct {
    cJSON *json;
    const char *start, *end;
} token;

static const char *skip_blanks(const char *text)
{
    while (*text != '\0' && (unsigned char)*text <= ' ')
        text++;
    return text;
}

static token token_after(const char *punctuation, const char *body_end)
{
    token token = {.start = skip_blanks(punctuation + 1)};
    token.json =
        cJSON_ParseWithLengthOpts(token.start, (size_t)(body_end - token.start), &token.end, false);
    return token;
}

/* At \u0000, or a \u without four hex digits, cJSON silently ends the string. */
static bool has_truncating_escape(const token *string)
{
    for (const char *at = string->start; at < string->end; at++) {
        if (*at == '\\' && *++at == 'u' &&
            (strspn(at + 1, "0123456789abcdefABCDEF") < 4 || strncmp(at + 1, "0000", 4) == 0))
            return true;
    }
    return false;
}

static bool fill(field *field, const token *value, char *error)
{
    if (field->type != FIELD_ABSENT)
        return FAIL(error, "%s is given twice", field->name);
    bool fits = true;
    if (cJSON_IsString(value->json)) {
        if (has_truncating_escape(value))
            return FAIL(error, "%s holds \\u0000 or a broken \\u escape", field->name);
        field->type = FIELD_STRING;
        fits = text_copy(field->text, FIELD_SIZE, unicode_trim(value->json->valuestring));
        unicode_compose(field->text, FIELD_SIZE);
    } else if (cJSON_IsNumber(value->json)) {
        field->type = FIELD_NUMBER;
        size_t length = (size_t)(value->end - value->start);
        fits = length < FIELD_SIZE;
        text_copy(field->text, fits ? length + 1 : FIELD_SIZE, value->start);
    } else {
        field->type = cJSON_IsNull(value->json) ? FIELD_NULL : FIELD_OTHER;
    }
    return fits || FAIL(error, "%s is too long", field->name);
}

static bool take_member(const token *key, const token *value, field *fields, size_t count,
                        char *error)
{
    if (key->json == NULL || value->json == NULL)
        return FAIL(error, "the JSON could not be read: out of memory");
    if (has_truncating_escape(key))
        return FAIL(error, "a field's name holds \\u0000 or a broken \\u escape");
    const char *name = unicode_trim(key->json->valuestring);
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(name, fields[i].name) == 0)
            return fill(&fields[i], value, error);
    }
    return true;
}

static bool has_trailing_comma(const char *body)
{
    const char *comma = strrchr(body, ',');
    return comma != NULL && *skip_blanks(comma + 1) == '}';
}

static const char *likely_cause(const char *body)
{
    if (strchr(body, '"') == NULL && strchr(body, '=') != NULL)
        return ". It looks like a form";
    if (strstr(body, "“") != NULL || strstr(body, "：") != NULL || strstr(body, "，") != NULL)
        return ". It has curly quotes or full-width punctuation";
    if (strchr(body, '"') == NULL && strchr(body, '{') != NULL)
        return ". It has no double quotes; a Windows shell removes them, so send a file with -d @";
    if (strstr(body, "```") != NULL)
        return ". Leave out the ``` lines";
    if (has_trailing_comma(body))
        return ". Leave out the comma before the }";
    if (strstr(body, "//") != NULL || strstr(body, "/*") != NULL)
        return ". JSON has no comments";
    return "";
}

static bool count_members(const char *body, size_t length, int *count, char *error)
{
    if (strlen(body) != length)
        return FAIL(error, "the body has NUL bytes, as UTF-16 does. Send JSON in UTF-8");
    if (*skip_blanks(body) == '\0')
        return FAIL(error, "the body is empty. Send JSON such as " EXAMPLE);
    const char *stopped = body;
    cJSON *json = cJSON_ParseWithLengthOpts(body, length + 1, &stopped, true);
    bool parsed = json != NULL;
    bool object = cJSON_IsObject(json);
    *count = cJSON_GetArraySize(json);
    cJSON_Delete(json);
    if (!parsed)
        return FAIL(error, "the body is not JSON, from byte %td%s. An example: " EXAMPLE,
                    stopped - body + 1, likely_cause(body));
    return object || FAIL(error, "the body must be one JSON object, such as " EXAMPLE);
}

bool body_read(const char *body, size_t length, field *fields, size_t count,
               char error[MESSAGE_SIZE])
{
    int members = 0;
    body = body != NULL ? body : "";
    if (!count_members(body, length, &members, error))
        return false;
    bool good = true;
    const char *end = body + length;
    for (const char *at = strchr(body, '{'); good && members > 0; members--) {
        token key = token_after(at, end);
        token value = token_after(skip_blanks(key.end), end);
        good = take_member(&key, &value, fields, count, error);
        at = skip_blanks(value.end);
        cJSON_Delete(key.json);
        cJSON_Delete(value.json);
    }
    return good;
}
