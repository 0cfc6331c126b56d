#include "api/media.h"

#include "api/body.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Whether the text starts with that whole word, in any letter case. */
static bool is_word(const char *text, const char *word)
{
    return strcspn(text, ",;=\" \t") == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

static bool is_utf8(const char *label)
{
    return is_word(label, "utf-8") || is_word(label, "utf8");
}

/* Where a parameter's value starts, as in "text/plain; q=0.5". NULL if this type lacks it. */
static const char *find_parameter(const char *type, const char *name)
{
    while (*(type += strcspn(type, ",;")) == ';') {
        type += strspn(type, "; \t");
        if (is_word(type, name))
            return type + strlen(name) + strspn(type + strlen(name), "=\" \t");
    }
    return NULL;
}

static double quality(const char *type)
{
    const char *text = find_parameter(type, "q");
    char *end = NULL;
    double value = text != NULL ? strtod(text, &end) : 1;
    return end != text ? value : 1;
}

bool media_prefers_plain_text(const char *accept)
{
    if (accept == NULL || !is_word(accept, "text/plain"))
        return false;
    double plain = quality(accept);
    for (const char *type = accept; (type = strchr(type, ',')) != NULL;) {
        type += strspn(type, ", \t");
        bool is_json = is_word(type, "application/json") ||
                       is_word(type, "application/problem+json") || is_word(type, "application/*");
        if (is_json && quality(type) > plain)
            return false;
    }
    return plain > 0;
}

static bool is_ascii(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\0' || (unsigned char)text[i] >= 0x80)
            return false;
    }
    return true;
}

static bool is_json_object(const request *request)
{
    return body_read(request->body, request->body_length, NULL, 0, (char[MESSAGE_SIZE]){0});
}

/* Text in a field that the service ignores, such as a note, may be in any charset. */
static bool charset_matters(const request *request)
{
    if (is_ascii(request->body, request->body_length))
        return false;
    field fields[] = {{.name = "kmcode"}, {.name = "jine"}};
    char error[MESSAGE_SIZE];
    return !body_read(request->body, request->body_length, fields, COUNT(fields), error) ||
           !is_ascii(fields[0].text, strlen(fields[0].text)) ||
           !is_ascii(fields[1].text, strlen(fields[1].text));
}

bool media_check_body(const request *request, char error[MESSAGE_SIZE])
{
    if (request->body == NULL)
        return true;
    /* Some Java clients put the charset in Content-Encoding. */
    const char *coding = request_header(request, "Content-Encoding");
    if (coding != NULL && *coding != '\0' && strcasecmp(coding, "identity") != 0 &&
        !is_utf8(coding) && !is_json_object(request))
        return FAIL(error,
                    "the body has Content-Encoding: %.40s, which this service does not decode. "
                    "Send the JSON uncompressed",
                    coding);
    const char *type = request_header(request, "Content-Type");
    const char *charset = type != NULL ? find_parameter(type, "charset") : NULL;
    int length = charset != NULL ? (int)min(40, (int64_t)strcspn(charset, ",;\" \t")) : 0;
    if (length > 0 && !is_utf8(charset) && charset_matters(request))
        return FAIL(error,
                    "Content-Type declares the charset %.*s, and the body is not plain ASCII. "
                    "Encode it as UTF-8, and declare charset=utf-8",
                    length, charset);
    return true;
}
