/* The one seam to Redis. Every command blocks here, and is one step to the caller's observer.
 *
 * A reply belongs to the caller and lasts until its next command. NULL means failure: see
 * caller->failure, and never repeat a write after FAILURE_UNKNOWN unless twice is as good as once.
 */
#pragma once

#include "clients/redis/subscriber.h"
#include "common/operation.h"

typedef struct redis_client redis_client;

typedef struct {
    const char *url;
    int64_t timeout_ms;
    int min_replicas; /* That must confirm each acquire, renewal and write. */
} redis_options;

/* The build makes one of these, named script_NAME, from each NAME.lua. */
typedef struct {
    const char *name;
    const char *sha1;
    const char *source;
} redis_script;

/* Checks the URL and waits for no server. Any thread may use the client. */
redis_client *redis_open(const redis_options *options, char error[MESSAGE_SIZE]);
void redis_close(redis_client *client);

/* The command's second word is its key. */
const redisReply *redis_command(redis_client *client, operation *op, string_list command);
const redisReply *redis_eval(redis_client *client, operation *op, const redis_script *script,
                             string_list keys, string_list arguments);
/* MULTI, the NULL-terminated commands, EXEC. The reply is EXEC's. */
const redisReply *redis_transaction(redis_client *client, operation *op,
                                    const string_list *commands);

/* After a failure: whether Redis answered with this error code, such as "WRONGTYPE". */
bool redis_refused_with(const operation *op, const char *code);

/* Call before each wait for a message, and listener_leave at the end.
 * False while messages may not arrive, so the wait should be short. */
bool redis_listen(redis_client *client, const char *channel, listener *listener);
/* The one that reaches those listeners. */
const char *redis_publish_command(const redis_client *client);
/* The PUBSUB subcommand that counts them, one for each client. */
const char *redis_listener_count(const redis_client *client);
