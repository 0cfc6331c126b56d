#include "clients/redis/url.h"

#include "clients/redis/url_query.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>

enum { REDIS_PORT = 6379, SENTINEL_PORT = 26379, MAX_URL_BYTES = 4096 };

/* Takes "user:password@" or "password@" off the front. The last @ counts: passwords hold them. */
static bool parse_login(char **text, redis_login *login, char *error)
{
    char *at = strrchr(*text, '@');
    if (at == NULL)
        return true;
    *at = '\0';
    char *password = *text;
    const char *user = strchr(password, ':') ? strsep(&password, ":") : "";
    *text = at + 1;
    if (!url_decode(user, login->user, sizeof login->user) ||
        !url_decode(password, login->password, sizeof login->password))
        return FAIL(error, "the user and the password may each have 255 bytes, and no %%00");
    return true;
}

static bool parse_hosts(char *list, redis_url *url, char *error)
{
    int default_port = url->topology == URL_SENTINEL ? SENTINEL_PORT : REDIS_PORT;
    while (list != NULL) {
        if (url->host_count == URL_MAX_HOSTS)
            return FAIL(error, "a Redis URL may name %d hosts at most", URL_MAX_HOSTS);
        net_address *address = &url->hosts[url->host_count++];
        if (!address_parse(text_trim(strsep(&list, ",")), default_port, address) ||
            address->port == 0)
            return FAIL(error, "a Redis URL needs HOST:PORT, with a port from 1 to 65535, "
                               "as in redis://127.0.0.1:6379");
    }
    if (url->topology == URL_SINGLE && url->host_count > 1)
        return FAIL(error, "several hosts need redis+sentinel:// or redis+cluster://");
    return true;
}

static bool parse_path(char *path, redis_url *url, char *error)
{
    if (url->topology == URL_SENTINEL) {
        if (path == NULL || !url_decode(strsep(&path, "/"), url->master_name, URL_PART_SIZE) ||
            url->master_name[0] == '\0')
            return FAIL(error, "a Sentinel URL ends with the master's name, "
                               "as in redis+sentinel://127.0.0.1:26379/mymaster");
    }
    int64_t database = 0;
    if (path != NULL && *path != '\0' && !text_to_whole(path, INT32_MAX, &database))
        return FAIL(error, "only a database number may follow the host in a Redis URL");
    if (url->topology == URL_CLUSTER && database != 0)
        return FAIL(error, "a Redis Cluster has database 0 only");
    url->login.database = (int)database;
    return true;
}

static bool parse_socket(const char *path, redis_url *url, char *error)
{
    if (*path == '\0' || strlen(path) >= sizeof(struct sockaddr_un){0}.sun_path)
        return FAIL(error, "unix:// needs the path of a socket, of 107 bytes at most");
    if (strchr(path, '?') != NULL) /* Other clients take ?password=, and messages show the path. */
        return FAIL(error, "unix:// takes no query; a password goes in front, "
                           "as in unix://:PASSWORD@/run/redis.sock");
    snprintf(url->hosts[url->host_count++].host, URL_PART_SIZE, "%s", path);
    return true;
}

static bool skip_scheme(char **text, const char *scheme)
{
    if (strncasecmp(*text, scheme, strlen(scheme)) != 0)
        return false;
    *text += strlen(scheme);
    return true;
}

static bool parse_scheme(char **text, redis_url *url, char *error)
{
    static const char *const SCHEMES[][2] = {
        [URL_SINGLE] = {"redis://", "rediss://"},
        [URL_SENTINEL] = {"redis+sentinel://", "rediss+sentinel://"},
        [URL_CLUSTER] = {"redis+cluster://", "rediss+cluster://"},
    };
    for (size_t topology = 0; topology < COUNT(SCHEMES); topology++) {
        url->login.tls.enabled = skip_scheme(text, SCHEMES[topology][1]);
        if (url->login.tls.enabled || skip_scheme(text, SCHEMES[topology][0])) {
            url->topology = topology;
            return true;
        }
    }
    return strstr(*text, "://") == NULL ||
           FAIL(error, "a Redis URL starts with redis://, redis+sentinel://, redis+cluster:// "
                       "or unix://. For TLS, write rediss in place of redis");
}

static void list_host_names(redis_url *url)
{
    char *names = url->login.tls.url_names;
    for (const net_address *each = url->hosts; each < url->hosts + url->host_count; each++) {
        bool fits = strlen(names) + strlen(each->host) + 1 < sizeof url->login.tls.url_names;
        if (fits && !address_is_ip(each->host))
            text_append(names, sizeof url->login.tls.url_names, "%s ", each->host);
    }
}

bool redis_url_parse(const char *text, redis_url *url, char error[MESSAGE_SIZE])
{
    char copy[MAX_URL_BYTES + 1];
    if (snprintf(copy, sizeof copy, "%s", text) > MAX_URL_BYTES)
        return FAIL(error, "a Redis URL may have %d bytes at most", MAX_URL_BYTES);
    char *rest = text_trim(copy);
    *url = (redis_url){.topology = URL_SINGLE};

    if (skip_scheme(&rest, "unix://"))
        return (*rest == '/' || parse_login(&rest, &url->login, error)) &&
               parse_socket(rest, url, error);
    if (!parse_scheme(&rest, url, error))
        return false;
    char *query = url_query_cut(rest, url);
    if (!parse_login(&rest, &url->login, error) || !parse_hosts(strsep(&rest, "/"), url, error) ||
        !parse_path(rest, url, error) || !url_query_parse(query, url, error))
        return false;
    url->login.needs_master = url->topology == URL_SENTINEL;
    list_host_names(url);
    url->sentinel_login.tls = url->login.tls;
    return true;
}
