#include "lab/load/run.h"

#include "lab/processes/servers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NODES = 8,
    LONG_LEASE_MS = 600000,
    SHORT_LEASE_MS = 1000,
    FAULT_MS = SHORT_LEASE_MS * 5 / 2,
    STUCK_AFTER_MS = 3 * SHORT_LEASE_MS,
};

const list CONDITIONS = {{"normal", "slow", "frozen", "crash"}, CONDITION_COUNT};
const char *const CONDITION_MEANINGS[] = {
    [NORMAL] = "plain contention",
    [SLOW] = "a holder works for longer than its lease",
    [FROZEN] = "a holder's node is stopped (SIGSTOP) for longer than its lease",
    [CRASH] = "a holder's node is killed (SIGKILL), and started again",
};

typedef struct {
    servers servers;
    process nodes[MAX_NODES];
    char urls[MAX_NODES][URL_SIZE];
    list url_list;
    char kmcode[KMCODE_SIZE];
    http_call control;
    http_call victim;
} site;

static void open_site(const run *run, site *site)
{
    servers_open(&site->servers, run->variant);
    const char *lease_ms = DECIMAL(run->condition == NORMAL ? LONG_LEASE_MS : SHORT_LEASE_MS);
    for (size_t i = 0; i < run->nodes; i++) {
        servers_start_node(&site->servers, &site->nodes[i],
                           ARGV("--variant", run->variant->name, "--lease-ms", lease_ms,
                                "--wait-ms", DECIMAL(SHORT_LEASE_MS), "--work-ms",
                                DECIMAL(run->work_ms)));
        site->url_list.items[site->url_list.count++] =
            url_format(site->urls[i], "%s/reimbursement", site->nodes[i].url);
    }
    fresh_kmcode(site->kmcode);
    node_put_budget(&site->control, site->nodes[0].url, site->kmcode, BUDGET);
}

/* The first claim comes alone, and its work lasts until the lab ends it. Once the observer says
 * that it is working, it holds the lock and has read, so a fault cannot miss. */
static void send_victim(site *site)
{
    http_prepare(&site->victim, "POST", site->urls[0], CLAIM_BODY(site->kmcode, CLAIM_JINE),
                 ARGV("Lab-Trace: victim", "Lab-Work-Ms: 600000"));
    http_start(&site->victim);
    const cJSON *trace =
        node_ask(&site->control, "GET", URL("%s/lab/traces/victim", site->nodes[0].url), NULL);
    if (strcmp(json_text(trace, "state"), "working") != 0)
        harness_fail("the first claim never got to its work: %s", site->control.text);
}

static void inflict(run *run, site *site, crowd *crowd)
{
    run->chart.fault_from_ms = clock_ms();
    process *node = &site->nodes[0];
    if (run->condition == CRASH) {
        process_restart(node);
    } else {
        if (run->condition == FROZEN)
            process_freeze(node);
        crowd_run_for(crowd, FAULT_MS);
        process_thaw(node);
        node_ask(&site->control, "POST", URL("%s/lab/traces/victim/go", node->url), "");
    }
    run->chart.fault_to_ms = clock_ms();
    http_await(&site->victim);
    crowd_count(crowd, &site->victim);
}

/* Two witnesses: what the clients were told, and the service's own books. */
static void audit(run *run, site *site)
{
    result *result = &run->result;
    const cJSON *books = node_ask(&site->control, "GET",
                                  URL("%s/budgets/%s", site->nodes[0].url, site->kmcode), NULL);
    result->balance = json_whole(books, "balance");
    result_judge(result);
    int64_t unexplained = json_whole(books, "paid") - result->paid;
    if (unexplained < 0 || unexplained > result->tally.answers[ANSWER_UNKNOWN] * CLAIM_JINE)
        harness_fail("%s under %s: clients were paid %s, but the service says %s",
                     run->variant->name, CONDITIONS.items[run->condition], DECIMAL(result->paid),
                     site->control.text);
}

void run_perform(run *run)
{
    if (run->variant->needs != NULL) {
        run->result = (result){.verdict = SKIPPED, .balance = BUDGET};
        run->done = true;
        return;
    }
    site *site = harness_allocate(1, sizeof *site);
    open_site(run, site);
    chart_start(&run->chart, &site->servers.redis, site->kmcode);
    if (run->condition != NORMAL)
        send_victim(site);
    crowd *crowd = crowd_open(&site->url_list, site->kmcode, run->clients);
    if (run->condition != NORMAL)
        inflict(run, site, crowd);
    run->result.ending = crowd_run_to_the_end(crowd, STUCK_AFTER_MS);
    run->result.tally = crowd_close(crowd);
    chart_stop(&run->chart);
    audit(run, site);
    run->done = true;

    http_close(&site->victim);
    http_close(&site->control);
    for (size_t i = 0; i < run->nodes; i++)
        process_close(&site->nodes[i]);
    servers_close(&site->servers);
    free(site);
}

static cJSON *run_to_json(const run *run, bool with_chart)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "variant", run->variant->name);
    cJSON_AddStringToObject(object, "condition", CONDITIONS.items[run->condition]);
    bool done = run->done;
    if (done)
        result_add_to_json(&run->result, object);
    else
        json_put_whole(object, "granted", BUDGET);
    if (with_chart) {
        const char *unfinished = run->chart.count > 0 ? "running" : "waiting";
        cJSON_AddStringToObject(object, "state", done ? "done" : unfinished);
        chart_add_to_json(&run->chart, object);
    }
    return object;
}

cJSON *runs_to_json(const run *runs, size_t count, bool with_charts)
{
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, run_to_json(&runs[i], with_charts));
    return array;
}
