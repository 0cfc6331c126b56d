#include "lab/backends/servers.h"

void servers_open(servers *servers, const lab_backend *backend)
{
    servers->backend = backend;
    process_start_redis(&servers->redis, ARGV(NULL));
    for (int i = 0; i < backend->server_count; i++)
        backend->start_server(&servers->lock_servers[i]);
}

void servers_close(servers *servers)
{
    replication_close(&servers->replication);
    process_close(&servers->redis);
    for (int i = 0; i < servers->backend->server_count; i++)
        servers->backend->stop_server(&servers->lock_servers[i]);
}

const process *servers_master(const servers *servers)
{
    return servers->replication.master != NULL ? servers->replication.master : &servers->redis;
}

static const char **append_arguments(const char **end, string_list more)
{
    while (*more != NULL)
        *end++ = *more++;
    return end;
}

void servers_start_node(const servers *servers, process *node, string_list extra_flags)
{
    const char *flags[PROCESS_MAX_ARGUMENTS] = {NULL};
    const char **end = append_arguments(
        flags, ARGV("--lab", "--log", "errors", "--redis-timeout-ms", DECIMAL(LAB_TIMEOUT_MS)));
    char urls[BACKEND_MAX_SERVERS * (PROCESS_URL_SIZE + 1)] = "";
    for (int i = 0; i < servers->backend->server_count; i++)
        text_append(urls, sizeof urls, "%s%s", i > 0 ? "," : "", servers->lock_servers[i].url);
    if (servers->backend->flag != NULL)
        end = append_arguments(end, ARGV(servers->backend->flag, urls));
    append_arguments(end, extra_flags);
    const replication *replication = &servers->replication;
    process_start_node(node, replication->master != NULL ? replication->url : servers->redis.url,
                       flags);
}
