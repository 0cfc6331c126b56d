#include "clients/redis/sentinel.h"

#include <string.h>

static bool is_error(const redisReply *reply, const char *code)
{
    return reply != NULL && reply->type == REDIS_REPLY_ERROR &&
           strncmp(reply->str, code, strlen(code)) == 0;
}

/* The URL's login is the master's. A Sentinel gets it only if it asks for one. */
static redisReply *ask_sentinel(const redis_url *url, const net_address *sentinel,
                                int64_t timeout_ms, char *error)
{
    string_list question = ARGV("SENTINEL", "get-master-addr-by-name", url->master_name);
    redisReply *reply =
        connection_ask_once(sentinel, &(redis_login){0}, question, timeout_ms, error);
    if (!is_error(reply, "NOAUTH"))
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
    if (is_error(reply, ""))
        return FAIL(error, "the Sentinel at %s refused: %s", ADDRESS_TEXT(sentinel), reply->str);
    if (reply->elements != 2 || reply->element[0]->str == NULL || reply->element[1]->str == NULL ||
        !text_to_whole(reply->element[1]->str, UINT16_MAX, &port) || port == 0)
        return FAIL(error, "the Sentinel at %s knows no master named %s", ADDRESS_TEXT(sentinel),
                    url->master_name);
    *master = (net_address){.port = (int)port};
    text_append(master->host, sizeof master->host, "%s", reply->element[0]->str);
    return true;
}

/* A Sentinel that is cut off from the others still names the old master. Logging in finds that out.
 */
static bool can_log_in(const redis_url *url, const net_address *master, int64_t timeout_ms,
                       char *error)
{
    redisReply *pong = connection_ask_once(master, &url->login, ARGV("PING"), timeout_ms, error);
    bool answered = pong != NULL;
    freeReplyObject(pong);
    return answered;
}

bool sentinel_discover(topology *topology, const redis_url *url, const net_address *sentinel,
                       int64_t timeout_ms, char error[MESSAGE_SIZE])
{
    redisReply *reply = ask_sentinel(url, sentinel, timeout_ms, error);
    net_address master;
    bool named = reply != NULL && read_master(reply, url, sentinel, &master, error);
    freeReplyObject(reply);
    if (!named || !can_log_in(url, &master, timeout_ms, error))
        return false;
    topology_assign(topology, 0, 0, topology_server(topology, &master));
    return true;
}
