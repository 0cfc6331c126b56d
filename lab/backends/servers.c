#include "lab/backends/servers.h"

#include "lab/backends/zookeeper_server.h"

void servers_open(servers *servers, const variant_row *variant)
{
    process_start_redis(&servers->redis, ARGV(NULL));
    if (variant != NULL && variant->servers == ZOOKEEPER)
        zookeeper_server_start(&servers->zookeeper);
    for (int i = 0; i < REDLOCK_SERVERS && variant != NULL && variant->servers == REDLOCK; i++)
        process_start_redis(&servers->redlock[i], ARGV(NULL));
}

void servers_close(servers *servers)
{
    replication_close(&servers->replication);
    process_close(&servers->redis);
    process_close(&servers->zookeeper);
    for (int i = 0; i < REDLOCK_SERVERS; i++)
        process_close(&servers->redlock[i]);
}

const process *servers_master(const servers *servers)
{
    return servers->replication.master != NULL ? servers->replication.master : &servers->redis;
}

static const char **add_words(const char **end, string_list more)
{
    while (*more != NULL)
        *end++ = *more++;
    return end;
}

void servers_start_node(const servers *servers, process *node, string_list extra_flags)
{
    const process *redlock = servers->redlock;
    const char *redlock_urls = URL("%s,%s,%s", redlock[0].url, redlock[1].url, redlock[2].url);
    const char *flags[PROCESS_MAX_ARGUMENTS] = {NULL};
    const char **end = add_words(
        flags, ARGV("--lab", "--log", "errors", "--redis-timeout-ms", DECIMAL(LAB_TIMEOUT_MS)));
    if (redlock->port != 0)
        end = add_words(end, ARGV("--redlock", redlock_urls));
    if (servers->zookeeper.port != 0)
        end = add_words(end, ARGV("--zookeeper", servers->zookeeper.url));
    add_words(end, extra_flags);
    const replication *replication = &servers->replication;
    process_start_node(node, replication->master != NULL ? replication->url : servers->redis.url,
                       flags);
}
