/* overspend demo */
#include "common/thread.h"
#include "lab/commands.h"
#include "lab/jobs.h"
#include "lab/load/table.h"
#include "lab/processes/harness.h"
#include "lab/report.h"
#include "lab/terminal.h"

#include <stdlib.h>

/* Runs with a fault mostly wait for leases, so several can share even two cores. */
enum { FAULT_RUNS_AT_ONCE = 5, WORK_MS = 2 };

typedef struct {
    catalog catalog;
    run *runs;
    size_t count, columns;
    bool with_faults; /* Which of the runs are being performed now. */
    atomic_size_t finished;
} demo;

static void plan(demo *demo, const options *options)
{
    demo->runs = harness_allocate(demo->catalog.count * CONDITION_COUNT, sizeof *demo->runs);
    for (size_t i = 0; i < demo->catalog.count; i++) {
        for (condition each = 0; each < CONDITION_COUNT; each++) {
            if (list_selects(&options->conditions, CONDITIONS.items[each]))
                demo->runs[demo->count++] = (run){.variant = &demo->catalog.variants[i],
                                                  .condition = each,
                                                  .work_ms = WORK_MS,
                                                  .nodes = (size_t)options->nodes,
                                                  .clients = (size_t)options->clients};
        }
        if (i == 0)
            demo->columns = demo->count;
    }
}

static void perform(void *context, size_t index)
{
    demo *demo = context;
    run *run = &demo->runs[index];
    if ((run->condition != NORMAL) != demo->with_faults)
        return;
    run_perform(run);
    progress("[%zu/%zu] %s, %s: paid %s of %s", ++demo->finished, demo->count, run->variant->name,
             CONDITIONS.items[run->condition], MONEY(run->result.paid), MONEY(BUDGET));
}

static cJSON *to_json(const demo *demo, bool with_charts)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddItemToObject(document, "runs", runs_to_json(demo->runs, demo->count, with_charts));
    return document;
}

int demo_command(const options *options)
{
    list_check(&options->conditions, &CONDITIONS, "condition");
    demo demo = {0};
    catalog_open(&demo.catalog, &options->variants);
    if (!options->all && options->variants.count == 0)
        catalog_keep_basic(&demo.catalog);
    plan(&demo, options);

    progress("[0/%zu] each run has real nodes, a real Redis and real signals", demo.count);
    run_jobs(demo.count, 1, perform, &demo);
    demo.with_faults = true;
    run_jobs(demo.count, FAULT_RUNS_AT_ONCE, perform, &demo);
    progress_end();

    if (options->json) {
        print_json(to_json(&demo, false));
    } else {
        print_money_table(demo.runs, demo.count, demo.columns);
        if (options->details)
            print_details_table(demo.runs, demo.count);
    }
    if (options->html != NULL)
        report_write(options->html, "demo", to_json(&demo, true), &demo.catalog);
    free(demo.runs);
    catalog_close(&demo.catalog);
    return 0;
}
