#include "clients/redis/url_query.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    enum { TLS_FILE, SENTINEL_LOGIN } kind;
    size_t offset; /* Of its text in a redis_url. */
} option;

static const option OPTIONS[] = {
    {"ca", TLS_FILE, offsetof(redis_url, login.tls.ca)},
    {"cert", TLS_FILE, offsetof(redis_url, login.tls.cert)},
    {"key", TLS_FILE, offsetof(redis_url, login.tls.key)},
    {"sentinel_user", SENTINEL_LOGIN, offsetof(redis_url, sentinel_login.user)},
    {"sentinel_password", SENTINEL_LOGIN, offsetof(redis_url, sentinel_login.password)},
};

bool url_decode(const char *text, char *decoded, size_t size)
{
    for (size_t length = 0; length < size; length++, text++) {
        decoded[length] = *text;
        if (*text == '\0')
            return true;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            decoded[length] = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
            if (decoded[length] == '\0')
                return false;
        }
    }
    return false;
}

/* The option whose NAME= the text starts with. */
static const option *option_at(const char *text)
{
    for (const option *each = OPTIONS; each < OPTIONS + COUNT(OPTIONS); each++) {
        size_t length = strlen(each->name);
        if (strncmp(text, each->name, length) == 0 && text[length] == '=')
            return each;
    }
    return NULL;
}

/* A password may hold a ?, and an option may hold an @. So a ? before the last @ starts the query
 * only if an option follows it. */
char *url_query_cut(char *text, const redis_url *url)
{
    bool takes_options = url->login.tls.enabled || url->topology == URL_SENTINEL;
    char *mark = NULL;
    for (char *each = strpbrk(text, "?&"); each != NULL; each = strpbrk(each + 1, "?&")) {
        if (*each == '?')
            mark = each;
        bool before_option = takes_options && option_at(each + 1) != NULL;
        if (mark != NULL && (before_option || strchr(mark, '@') == NULL)) {
            *mark = '\0';
            return mark + 1;
        }
    }
    return NULL;
}

static bool parse_option(const char *text, redis_url *url, char *error)
{
    const option *option = option_at(text);
    if (option == NULL)
        return FAIL(error, "after ?, a Redis URL takes only ca=, cert=, key=, sentinel_user= and "
                           "sentinel_password=. Write an & in a value as %%26");
    if (option->kind == TLS_FILE && !url->login.tls.enabled)
        return FAIL(error, "%s= is for TLS, so the URL must start with rediss", option->name);
    if (option->kind == SENTINEL_LOGIN && url->topology != URL_SENTINEL)
        return FAIL(error, "%s= is only for redis+sentinel:// and rediss+sentinel://",
                    option->name);

    char *value = (char *)url + option->offset;
    size_t size = option->kind == TLS_FILE ? URL_PATH_SIZE : URL_PART_SIZE;
    if (*value != '\0')
        return FAIL(error, "the URL has %s= twice", option->name);
    if (!url_decode(strchr(text, '=') + 1, value, size))
        return FAIL(error, "%s= may have %zu bytes, and no %%00", option->name, size - 1);
    if (option->kind == TLS_FILE && access(value, R_OK) != 0)
        return FAIL(error, "the file in the URL's %s= cannot be read: %s", option->name,
                    strerror(errno));
    return true;
}

bool url_query_parse(char *query, redis_url *url, char error[MESSAGE_SIZE])
{
    while (query != NULL) {
        const char *text = strsep(&query, "&");
        if (*text != '\0' && !parse_option(text, url, error))
            return false;
    }
    const tls_settings *tls = &url->login.tls;
    if (tls->key[0] != '\0' && tls->cert[0] == '\0')
        return FAIL(error, "key= needs cert=, the client's certificate");
    return true;
}
