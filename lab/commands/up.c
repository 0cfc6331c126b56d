/* overspend up */
#include "common/listen.h"
#include "common/random.h"
#include "common/thread.h"
#include "lab/backends/servers.h"
#include "lab/client/node.h"
#include "lab/commands/commands.h"
#include "lab/load/generator.h"
#include "lab/output.h"
#include "lab/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 2, WATCH_MS = 500 };

static const char KMCODE[] = "6602";

static void print_guide(const servers *servers, const process nodes[NODES], const char *token)
{
    const process *redis = &servers->redis;
    const database *database = servers->database;
    const char *first = nodes[0].url;
    const char *second = nodes[1].url;
    const char *claim = CLAIM_BODY(KMCODE, CLAIM_JINE);
    terminal_print(COLOUR_BOLD, 0, "Two nodes share one private %s. Account %s has %s.",
                   servers->store->title, KMCODE, MONEY(LOAD_BUDGET));
    printf("\n  nodes  %s  %s\n  Redis  %s\n", first, second, redis->url);
    if (database != NULL)
        printf("  SQL    %s\n", database->url);
    printf("\nClaim 100, with no lock:\n  curl -d '%s' %s/reimbursement\n", claim, first);
    printf("The same on the other node, under the watchdog lock:\n"
           "  curl -d '%s' %s/reimbursement6\n",
           claim, second);
    printf("See the totals, and start a new period:\n  curl %s/budgets/%s\n"
           "  curl -X PUT %s-d '{\"jine\":5000}' %s/budgets/%s\n",
           first, KMCODE, token != NULL ? FORMAT("-H 'Authorization: Bearer %s' ", token) : "",
           first, KMCODE);
    if (token != NULL)
        printf("Beyond loopback, PUT and /lab need that token. For overspend load and "
               "scripts/load:\n  export REIMBURSED_ADMIN_TOKEN=%s\n",
               token);
    if (database != NULL)
        printf("Set a budget by hand, and read the ledger:\n"
               "  psql %s -c \"INSERT INTO budgets VALUES ('6603', 5000)\"\n"
               "  psql %s -c 'TABLE ledger'\n\n",
               database->url, database->url);
    else
        printf("Set a budget by hand, and watch every command:\n"
               "  redis-cli -p %d set 6603 5000\n  redis-cli -p %d monitor\n\n",
               redis->port, redis->port);
    puts("Ctrl-C stops it all, and the data goes with it.");
    output_flush();
}

int up_command(const options *options)
{
    const char *host = options->host != NULL ? options->host : "127.0.0.1";
    if (strcmp(host, "localhost") != 0 && strcmp(host, "127.0.0.1") != 0 &&
        strcmp(host, "0.0.0.0") != 0)
        harness_fail("--host takes 127.0.0.1, or 0.0.0.0 for every address of this machine");

    http_call call = {0};
    char token[UUID_STR_LEN];
    if (address_is_any(host)) {
        random_uuid(token);
        setenv("REIMBURSED_ADMIN_TOKEN", call.token = token, true);
    }

    /* The nodes, Redis and PostgreSQL take consecutive ports, so that a whole class has the same
     * addresses. */
    int port = (int)options->port;
    static servers servers;
    static process nodes[NODES];
    servers.redis.port = port > 0 ? port + NODES : 0;
    servers.database_port = port > 0 && port + NODES < UINT16_MAX ? port + NODES + 1 : 0;
    servers_open(&servers, &LAB_BACKEND_REDIS, lab_store_choose(options->store));
    for (int i = 0; i < NODES; i++) {
        nodes[i].port = port > 0 ? port + i : process_reserve_port(&nodes[i].reservation);
        servers_start_node(&servers, &nodes[i],
                           ARGV("--listen", FORMAT("%s:%d", host, nodes[i].port)));
    }
    node_put_budget(&call, nodes[0].url, KMCODE, LOAD_BUDGET);
    print_guide(&servers, nodes, call.token);
    http_close(&call);

    while (!harness_has_ended(nodes[0].pid) || !harness_has_ended(nodes[1].pid))
        clock_sleep_ms(WATCH_MS);
    harness_fail("both nodes have ended");
}
