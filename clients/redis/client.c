#include "clients/redis/client.h"

#include "clients/redis/delivery.h"

#include <stdlib.h>
#include <string.h>

redis_client *redis_open(const redis_options *options, char error[MESSAGE_SIZE])
{
    EXPLAIN(error, "out of memory");
    redis_client *client = calloc(1, sizeof *client);
    if (client != NULL && redis_url_parse(options->url, &client->url, error)) {
        client->settings =
            (server_settings){.login = &client->url.login,
                              .timeout_ms = options->timeout_ms,
                              .min_replicas = options->min_replicas,
                              .sharded_channels = client->url.topology == URL_CLUSTER};
        if ((client->topology = topology_open(&client->url, &client->settings)) != NULL)
            return client;
    }
    free(client);
    return NULL;
}

void redis_close(redis_client *client)
{
    if (client == NULL)
        return;
    topology_close(client->topology);
    free(client);
}

bool redis_refused_with(const operation *op, const char *code)
{
    static const char IN_SCRIPT[] =
        "ERR Error running script"; /* Redis 6 puts the code after it. */
    if (op->failure != FAILURE_REFUSED)
        return false;
    const char *error = op->reply->str;
    return strncmp(error, code, strlen(code)) == 0 ||
           (strncmp(error, IN_SCRIPT, strlen(IN_SCRIPT)) == 0 && strstr(error, code) != NULL);
}

static void deliver_observed(redis_client *client, operation *op, const call *call)
{
    char step[STEP_TEXT_SIZE];
    char result[STEP_TEXT_SIZE];
    call_describe(call, step);
    if (!operation_begin_step(op, step))
        return;
    deliver(client, op, call);
    call_describe_result(op, result);
    operation_end_step(op, step, result);
}

static const redisReply *perform(redis_client *client, operation *op, const call *call)
{
    if (op->observer != NULL)
        deliver_observed(client, op, call);
    else if (!rider_intercept(op, call) && operation_begin_step(op, NULL))
        deliver(client, op, call);
    return op->failure == FAILURE_NONE ? op->reply : NULL;
}

const redisReply *redis_command(redis_client *client, operation *op, string_list command)
{
    return redis_transaction(client, op, (string_list[]){command, NULL});
}

const redisReply *redis_transaction(redis_client *client, operation *op,
                                    const string_list *commands)
{
    return perform(client, op, &(call){.key = commands[0][1], .commands = commands});
}

const redisReply *redis_eval(redis_client *client, operation *op, const redis_script *script,
                             string_list keys, string_list arguments)
{
    return perform(client, op,
                   &(call){.key = keys[0], .script = script, .keys = keys, .arguments = arguments});
}

bool redis_listen(redis_client *client, const char *channel, listener *listener)
{
    redis_server *server = topology_route(client->topology, channel);
    return server != NULL && subscriber_listen(server->subscriber, channel, listener);
}

const char *redis_publish_command(const redis_client *client)
{
    return client->settings.sharded_channels ? "SPUBLISH" : "PUBLISH";
}

const char *redis_listener_count(const redis_client *client)
{
    return client->settings.sharded_channels ? "SHARDNUMSUB" : "NUMSUB";
}
