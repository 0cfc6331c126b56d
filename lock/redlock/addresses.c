#include "lock/redlock/addresses.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *plain_host(const net_address *address)
{
    return strcasecmp(address->host, "localhost") == 0 ? "127.0.0.1" : address->host;
}

static bool same_server(const net_address *one, const net_address *other)
{
    return one->port == other->port &&
           (one->port == 0 ? strcmp : strcasecmp)(plain_host(one), plain_host(other)) == 0;
}

static bool add(redlock_addresses *addresses, const char *text, char *error)
{
    int position = addresses->count + 1;
    if (position > MAX_VOTERS)
        return FAIL(error, "it takes %d servers at most", MAX_VOTERS);
    const char *scheme_end = strstr(text, "://");
    if (scheme_end != NULL ? strstr(scheme_end + 1, "://") != NULL
                           : strchr(text, '@') == NULL && strpbrk(text, " ;") != NULL)
        return FAIL(error, "put a comma after URL %d", position);

    redis_url url = {.topology = URL_SINGLE};
    char why[MESSAGE_SIZE];
    bool parsed = redis_url_parse(text, &url, why);
    if (url.topology != URL_SINGLE)
        return FAIL(error,
                    "URL %d names a %s; each must be one independent server, with no replica",
                    position, url.topology == URL_SENTINEL ? "Sentinel" : "Cluster");
    if (!parsed)
        return FAIL(error, "URL %d: %s%s", position, why,
                    scheme_end != NULL && strchr(text, '@') == NULL
                        ? ". Write a comma in a password as %2C"
                        : "");
    for (int i = 0; i < addresses->count; i++) {
        if (same_server(&addresses->each[i].address, url.hosts))
            return FAIL(error, "URLs %d and %d name the same server, which has only one vote",
                        i + 1, position);
    }
    addresses->each[addresses->count].address = url.hosts[0];
    addresses->each[addresses->count++].login = url.login;
    return true;
}

static bool add_all(redlock_addresses *addresses, char *list, char *error)
{
    while (list != NULL) {
        const char *text = text_trim(strsep(&list, ","));
        /* A comma in a password splits its URL. Its first half must not be shown as a host. */
        if (addresses->count > 0 && strchr(text, '@') != NULL && strstr(text, "://") == NULL)
            return FAIL(error, "start a URL that has a password with redis://, "
                               "and write a comma in a password as %%2C");
        if (*text != '\0' && !add(addresses, text, error))
            return false;
    }
    return addresses->count >= MIN_VOTERS ||
           FAIL(error, "it needs %d or more servers, as URL,URL,URL, and got %d", MIN_VOTERS,
                addresses->count);
}

bool redlock_addresses_parse(const char *text, redlock_addresses *addresses,
                             char error[MESSAGE_SIZE])
{
    addresses->count = 0;
    char *list = strdup(text);
    bool parsed = list != NULL ? add_all(addresses, list, error) : FAIL(error, "out of memory");
    free(list);
    return parsed;
}
