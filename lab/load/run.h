/* One cell of the demo: the load generator spends a budget through one variant, under one
 * condition. */
#pragma once

#include "lab/client/catalog.h"
#include "lab/load/chart.h"
#include "lab/load/result.h"

typedef enum {
    CONDITION_NORMAL,
    CONDITION_SLOW,
    CONDITION_FROZEN,
    CONDITION_CRASH,
    CONDITION_COUNT
} condition;

extern const list CONDITION_NAMES;
extern const char *const CONDITION_MEANINGS[]; /* The names of messages. */

typedef struct {
    const variant_row *variant;
    condition condition;
    size_t nodes, clients;
    int64_t work_ms;

    atomic_bool done; /* Until then, only the chart may be read. */
    chart chart;
    result result;
} run;

/* Starts servers and nodes of its own, so that runs may overlap. */
void run_perform(run *run);
cJSON *run_array_to_json(const run *runs, size_t count, bool with_charts);
