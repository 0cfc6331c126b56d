#include "clients/redis/sentinel.h"

#include "clients/redis/result.h"

#include <string.h>

void sentinel_init(sentinel *sentinel, const redis_url *url, const net_address *address)
{
    *sentinel = (struct sentinel){.url = url};
    sentinel->connection = (connection){.address = address, .login = &sentinel->login};
}

void sentinel_close(sentinel *sentinel)
{
    connection_close(&sentinel->connection);
}

/* If the Sentinels have no login of their own, one that asks for a login gets the master's. */
static redisReply *ask_sentinel(sentinel *sentinel, int64_t timeout_ms, char *error)
{
    const redis_url *url = sentinel->url;
    string_list question = ARGV("SENTINEL", "get-master-addr-by-name", url->master_name);
    sentinel->login = url->sentinel_login;
    redisReply *reply = connection_query(&sentinel->connection, question, timeout_ms, error);
    if (redis_error_of(reply) != REDIS_NOAUTH || redis_login_has_credentials(&url->sentinel_login))
        return reply;
    freeReplyObject(reply);
    connection_close(&sentinel->connection);
    sentinel->login = url->login;
    sentinel->login.database = 0;
    sentinel->login.needs_master = false;
    return connection_query(&sentinel->connection, question, timeout_ms, error);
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

bool sentinel_ask_master(sentinel *sentinel, int64_t timeout_ms, net_address *master,
                         char error[MESSAGE_SIZE])
{
    redisReply *reply = ask_sentinel(sentinel, timeout_ms, error);
    bool named = reply != NULL &&
                 read_master(reply, sentinel->url, sentinel->connection.address, master, error);
    freeReplyObject(reply);
    return named;
}

bool sentinel_check_master(connection *master, int64_t timeout_ms, char error[MESSAGE_SIZE])
{
    redisReply *role = connection_query(master, ARGV("ROLE"), timeout_ms, error);
    if (role == NULL)
        return false;
    const char *name = role->elements > 0 ? role->element[0]->str : NULL;
    bool is_replica = name != NULL && strcmp(name, "master") != 0; /* An ACL may forbid ROLE. */
    freeReplyObject(role);
    return !is_replica || FAIL(error, "Redis at %s is no longer the master: it is a replica",
                               ADDRESS_TEXT(master->address));
}
