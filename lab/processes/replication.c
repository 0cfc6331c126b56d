#include "lab/processes/replication.h"

#include "lab/processes/ask.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MASTER_NAME "money"

static void start_sentinel(process *sentinel, const process *master)
{
    const char *ready_line = "+monitor"; /* Sentinel logs this once it watches the master. */
    process_prepare(sentinel, "redis://", ready_line);
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/sentinel.conf", sentinel->folder);
    FILE *file = fopen(path, "we");
    if (file == NULL)
        harness_fail("cannot write %s: %s", path, strerror(errno));
    /* Ten minutes, so that it never fails over by itself. The lab tells it when. */
    fprintf(file,
            "sentinel monitor " MASTER_NAME " 127.0.0.1 %d 1\n"
            "sentinel down-after-milliseconds " MASTER_NAME " 600000\n",
            master->port);
    fclose(file);
    process_add_arguments(sentinel, ARGV("redis-server", path, "--sentinel", "--port",
                                         DECIMAL(sentinel->port), "--bind", "127.0.0.1", "--dir",
                                         sentinel->folder));
    process_restart(sentinel);
}

void replication_open(replication *replication, process *master)
{
    replication->master = master;
    replication->replica = &replication->second_redis;
    ASK_REDIS(master, "CONFIG", "SET", "repl-diskless-sync-delay", "0");
    process_start_redis(replication->replica, ARGV("--repl-diskless-sync-delay", "0", "--replicaof",
                                                   "127.0.0.1", DECIMAL(master->port)));
    ask_until_replicated(master);
    /* Start the Sentinel last: it looks for replicas when it starts, and then every ten seconds. */
    start_sentinel(&replication->sentinel, master);
    ask_until_reply_contains(&replication->sentinel, ARGV("SENTINEL", "REPLICAS", MASTER_NAME),
                             "master-link-status ok");
    snprintf(replication->url, sizeof replication->url,
             "redis+sentinel://127.0.0.1:%d/" MASTER_NAME, replication->sentinel.port);
}

void replication_close(replication *replication)
{
    process_close(&replication->sentinel);
    process_close(&replication->second_redis);
    replication->master = replication->replica = NULL;
}

/* Disconnects the replica, and gives it a wrong password so that it cannot reconnect. SIGSTOP would
 * not work: after SIGCONT, the replica would read the writes waiting in its socket. */
void replication_cut(replication *replication)
{
    ask_until_replicated(replication->master);
    ask_until_reply_contains(replication->replica, ARGV("CONFIG", "SET", "masteruser", "nobody"),
                             "OK");
    ask_until_reply_contains(replication->replica, ARGV("CONFIG", "SET", "masterauth", "wrong"),
                             "OK");
    ASK_REDIS(replication->master, "CLIENT", "KILL", "TYPE", "replica");
}

void replication_await_promotion(replication *replication)
{
    process *promoted = replication->replica;
    ask_until_reply_contains(&replication->sentinel,
                             ARGV("SENTINEL", "get-master-addr-by-name", MASTER_NAME),
                             DECIMAL(promoted->port));
    replication->replica = replication->master;
    replication->master = promoted;
}

void replication_fail_over(replication *replication)
{
    process_kill(replication->master);
    ask_until_reply_contains(&replication->sentinel, ARGV("SENTINEL", "FAILOVER", MASTER_NAME),
                             "OK");
    replication_await_promotion(replication);
}

void replication_rejoin(replication *replication)
{
    process_add_arguments(replication->replica,
                          ARGV("--replicaof", "127.0.0.1", DECIMAL(replication->master->port)));
    process_restart(replication->replica);
    ask_until_replicated(replication->master);
}
