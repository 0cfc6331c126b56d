#include "clients/redis/sentinel.h"

#include "clients/redis/connection.h"
#include "clients/redis/result.h"

/* A Sentinel gets the master's login only if it asks for one, and the URL has none for it. */
static redisReply *ask_sentinel(const redis_url *url, const net_address *sentinel,
                                int64_t timeout_ms, char *error)
{
    string_list question = ARGV("SENTINEL", "get-master-addr-by-name", url->master_name);
    redisReply *reply =
        connection_ask_once(sentinel, &url->sentinel_login, question, timeout_ms, error);
    if (redis_error_of(reply) != REDIS_NOAUTH || redis_login_has_credentials(&url->sentinel_login))
        return reply;
    freeReplyObject(reply);
    redis_login login = url->login;
    login.database = 0;
    login.needs_master = false;
    return connection_ask_once(sentinel, &login, question, timeout_ms, error);
}

static bool read_master(const redisReply *reply, const redis_url *url, const net_address *sentinel,
                        net_address *master, char *error)
{
    int64_t port = 0;
    if (reply->type == REDIS_REPLY_ERROR)
        return FAIL(error, "the Sentinel at %s refused: %s", ADDRESS_TEXT(sentinel), reply->str);
    if (reply->elements != 2 || reply->element[0]->str == NULL || reply->element[1]->str == NULL ||
        !text_to_whole(reply->element[1]->str, UINT16_MAX, &port) || port == 0)
        return FAIL(error, "the Sentinel at %s knows no master named %s", ADDRESS_TEXT(sentinel),
                    url->master_name);
    *master = (net_address){.port = (int)port};
    text_append(master->host, sizeof master->host, "%s", reply->element[0]->str);
    return true;
}

/* A Sentinel that is cut off from the others still names the old master. Logging in checks that the
 * server is alive and is a master. */
static bool can_log_in(const redis_url *url, const net_address *master, int64_t timeout_ms,
                       char *error)
{
    redisReply *pong = connection_ask_once(master, &url->login, ARGV("PING"), timeout_ms, error);
    bool answered = pong != NULL;
    freeReplyObject(pong);
    return answered;
}

bool sentinel_ask_master(const redis_url *url, const net_address *sentinel, int64_t timeout_ms,
                         net_address *master, char error[MESSAGE_SIZE])
{
    redisReply *reply = ask_sentinel(url, sentinel, timeout_ms, error);
    bool named = reply != NULL && read_master(reply, url, sentinel, master, error);
    freeReplyObject(reply);
    return named && can_log_in(url, master, timeout_ms, error);
}
