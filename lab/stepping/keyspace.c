#include "lab/stepping/keyspace.h"

#include <string.h>

extern const redis_script script_keyspace;

/* NULL unless that server is a Redis, and is running. */
static const process *redis_at(const keyspace *keyspace, int server)
{
    if (server != IN_MASTER && keyspace->inspector != NULL)
        return NULL;
    const process *redis = server == IN_MASTER ? servers_master(keyspace->servers)
                                               : &keyspace->servers->lock_servers[server - 1];
    return redis->pid != 0 ? redis : NULL;
}

void keyspace_open(keyspace *keyspace, const servers *servers)
{
    keyspace->servers = servers;
    keyspace->inspector = servers->backend->inspector;
    for (int server = 0; server < IN_INSPECTOR && redis_at(keyspace, server) != NULL; server++)
        keyspace->redis[server] = ask_connect(redis_at(keyspace, server));
    if (keyspace->inspector != NULL)
        keyspace->inspector_connection = keyspace->inspector->open(servers->lock_servers);
}

void keyspace_close(keyspace *keyspace)
{
    for (int server = 0; server < IN_INSPECTOR; server++)
        redis_close(keyspace->redis[server]);
    if (keyspace->inspector != NULL)
        keyspace->inspector->close(keyspace->inspector_connection);
}

void keyspace_follow_master(keyspace *keyspace)
{
    redis_close(keyspace->redis[IN_MASTER]);
    keyspace->redis[IN_MASTER] = ask_connect(servers_master(keyspace->servers));
}

static void tell(keyspace *keyspace, int server, string_list command)
{
    operation op = {0};
    if (!redis_run(keyspace->redis[server], &op, command))
        harness_fail("%s", op.error);
}

static void add_key(keyspace *keyspace, int server, const char *name, int64_t expires_at_ms)
{
    if (keyspace->key_count == MAX_KEYS)
        return;
    seen_key *key = &keyspace->keys[keyspace->key_count++];
    *key = (seen_key){.server = server, .expires_at_ms = expires_at_ms};
    snprintf(key->name, sizeof key->name, "%s", name);
}

static void read_redis(keyspace *keyspace, int server)
{
    operation op = {0};
    int64_t asked_at_ms = clock_ms();
    redis_call look = {.script = &script_keyspace,
                       .keys = KEYS(STAGE_KMCODE, "budget:{" STAGE_KMCODE "}"),
                       .arguments = ARGV(NULL)};
    redis_result result = redis_send(keyspace->redis[server], &op, &look);
    const redisReply *reply = result.reply;
    if (reply == NULL)
        harness_fail("%s", op.error);
    if (server == IN_MASTER) {
        keyspace->balance = reply->element[0]->integer;
        keyspace->paid = reply->element[1]->integer;
    }
    for (size_t i = 2; i + 1 < reply->elements; i += 2) {
        int64_t left_ms = reply->element[i + 1]->integer;
        add_key(keyspace, server, reply->element[i]->str,
                left_ms == -1 ? NEVER : asked_at_ms + left_ms - 1);
    }
    redis_result_free(&result);
}

static void read_keys(keyspace *keyspace)
{
    keyspace->key_count = 0;
    for (int server = 0; server < IN_INSPECTOR; server++) {
        if (redis_at(keyspace, server) != NULL)
            read_redis(keyspace, server);
    }
    if (keyspace->inspector == NULL)
        return;
    lock_name names[2 * MAX_REQUESTS];
    size_t count = keyspace->inspector->list(keyspace->inspector_connection, names, COUNT(names));
    /* NEVER - 1 stands for a lease whose end is not known. */
    for (size_t i = 0; i < count; i++)
        add_key(keyspace, IN_INSPECTOR, names[i], NEVER - 1);
}

static void remove_key(keyspace *keyspace, const seen_key *key)
{
    if (key->server == IN_INSPECTOR)
        keyspace->inspector->expire(keyspace->inspector_connection, key->name);
    else
        tell(keyspace, key->server, ARGV("DEL", key->name));
}

void keyspace_empty(keyspace *keyspace)
{
    for (int server = 0; server < IN_INSPECTOR; server++) {
        if (redis_at(keyspace, server) != NULL)
            tell(keyspace, server, ARGV("FLUSHALL"));
    }
    if (keyspace->inspector != NULL) {
        read_keys(keyspace);
        for (size_t i = 0; i < keyspace->key_count; i++)
            remove_key(keyspace, &keyspace->keys[i]);
    }
    keyspace->key_count = 0;
}

static const seen_key *find(const keyspace *keyspace, const seen_key *wanted)
{
    for (const seen_key *key = keyspace->keys; key < keyspace->keys + keyspace->key_count; key++) {
        if (key->server == wanted->server && strcmp(key->name, wanted->name) == 0)
            return key;
    }
    return NULL;
}

/* A lock that is kept on several servers is still held while most of them have its key. */
static bool keeps_a_majority(const keyspace *keyspace, int request)
{
    unsigned servers = 0;
    for (const seen_key *key = keyspace->keys; key < keyspace->keys + keyspace->key_count; key++)
        servers |= key->owner == request ? 1U << key->server : 0;
    int server_count = keyspace->servers->backend->server_count;
    return server_count > 1 && __builtin_popcount(servers) > server_count / 2;
}

static lock_change change_of(const seen_key *gone, int64_t now_ms)
{
    if (gone->server == IN_INSPECTOR)
        return LOCK_DELETED_OR_EXPIRED;
    return gone->expires_at_ms <= now_ms ? LOCK_EXPIRED : LOCK_DELETED;
}

static bool looks_like_a_lock(const seen_key *key)
{
    return key->expires_at_ms != NEVER || strcmp(key->name, "lock:" STAGE_KMCODE) == 0;
}

void keyspace_refresh(keyspace *keyspace, int acquirer, bool granted,
                      lock_change changes[MAX_REQUESTS])
{
    const struct keyspace before = *keyspace;
    read_keys(keyspace);
    int64_t now_ms = clock_ms();
    for (seen_key *key = keyspace->keys; key < keyspace->keys + keyspace->key_count; key++) {
        const seen_key *old = find(&before, key);
        /* Since the last refresh, the old key may have expired and the acquirer made it again. */
        if (old == NULL || (granted && old->expires_at_ms <= now_ms))
            key->owner = looks_like_a_lock(key) ? acquirer : NO_REQUEST;
        else
            key->owner = old->owner;
    }

    for (int request = 0; request < MAX_REQUESTS; request++)
        changes[request] = LOCK_UNCHANGED;
    for (const seen_key *old = before.keys; old < before.keys + before.key_count; old++) {
        const seen_key *key = find(keyspace, old);
        if (old->owner != NO_REQUEST && (key == NULL || key->owner != old->owner) &&
            !keeps_a_majority(keyspace, old->owner))
            changes[old->owner] = change_of(old, now_ms);
    }
}

static bool has_key(const keyspace *keyspace, int request, int64_t expiring_before_ms)
{
    for (size_t i = 0; i < keyspace->key_count; i++) {
        const seen_key *key = &keyspace->keys[i];
        if (key->owner == request && key->expires_at_ms < expiring_before_ms)
            return true;
    }
    return false;
}

bool keyspace_has_lock(const keyspace *keyspace, int request)
{
    return has_key(keyspace, request, NEVER + 1);
}

bool keyspace_has_lease(const keyspace *keyspace, int request)
{
    return has_key(keyspace, request, NEVER);
}

void keyspace_expire(keyspace *keyspace, int request)
{
    for (size_t i = 0; i < keyspace->key_count; i++) {
        const seen_key *key = &keyspace->keys[i];
        if (key->owner == request && key->expires_at_ms != NEVER)
            remove_key(keyspace, key);
    }
}
