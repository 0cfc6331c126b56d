/* overspend demo */
#include "common/thread.h"
#include "lab/commands/commands.h"
#include "lab/load/table.h"
#include "lab/page/report.h"
#include "lab/processes/harness.h"
#include "lab/processes/jobs.h"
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
            if (list_selects(&options->conditions, CONDITION_NAMES.items[each]))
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
    if ((run->condition != CONDITION_NORMAL) != demo->with_faults)
        return;
    run_perform(run);
    terminal_progress("[%zu/%zu] %s", ++demo->finished, demo->count,
                      MESSAGE("demo_progress", "variant", run->variant->name, "condition",
                              CONDITION_NAMES.items[run->condition], "paid",
                              MONEY(run->result.paid), "budget", MONEY(LOAD_BUDGET)));
}

static cJSON *to_json(const demo *demo, bool with_charts)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddItemToObject(document, "runs",
                          run_array_to_json(demo->runs, demo->count, with_charts));
    return document;
}

int demo_command(const options *options)
{
    list_check(&options->conditions, &CONDITION_NAMES, "mistake_unknown_condition");
    demo demo = {0};
    catalog_open(&demo.catalog, options);
    if (!options->all && options->variants.count == 0)
        catalog_keep_basic(&demo.catalog);
    plan(&demo, options);

    terminal_progress("[0/%zu] %s", demo.count,
                      MESSAGE("demo_starting", "store", demo.catalog.store->title));
    jobs_run(demo.count, 1, perform, &demo);
    demo.with_faults = true;
    jobs_run(demo.count, FAULT_RUNS_AT_ONCE, perform, &demo);
    terminal_end_progress();

    if (options->json) {
        terminal_json(to_json(&demo, false));
    } else {
        table_print_money(demo.runs, demo.count, demo.columns);
        if (options->details)
            table_print_details(demo.runs, demo.count);
    }
    if (options->html != NULL)
        report_write(options->html, "demo", to_json(&demo, true), &demo.catalog);
    free(demo.runs);
    catalog_close(&demo.catalog);
    return 0;
}
