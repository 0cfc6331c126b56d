/* The calls that run to their end within one request: a cell of the matrix, and the search. */
#include "lab/page/api.h"
#include "lab/scenarios/library.h"
#include "lab/search/explore.h"
#include "lab/stepping/play.h"

#include <stdlib.h>

enum { MAX_SCHEDULES = 1500 }; /* Few enough for a class to wait for. */

cJSON *api_cell(const catalog *catalog, const cJSON *request, char *error)
{
    const variant_row *variant = api_variant(catalog, json_text(request, "variant"), error);
    const char *name = json_text(request, "scenario");
    /* Built-in names only: the page must not read this machine's files. */
    if (library_text(name) == NULL)
        EXPLAIN(error, "choose a scenario from the catalog");
    if (variant == NULL || library_text(name) == NULL)
        return NULL;
    scenario scenario;
    library_load(name, &scenario);
    history *history = play_scenario(variant, &scenario);
    cJSON *document = history_to_json(history);
    free(history);
    return document;
}

static atomic_bool search_cancelled;

cJSON *api_search(const catalog *catalog, const cJSON *request, char *error)
{
    const variant_row *variant =
        api_runnable_variant(catalog, json_text(request, "variant"), error);
    if (variant == NULL)
        return NULL;
    search_cancelled = false;
    exploration exploration = {
        .variant = variant,
        .space = {.requests = json_whole(request, "requests") == 3 ? 3 : 2, .expiries = 1},
        .search = {.max_schedules = MAX_SCHEDULES, .cancelled = &search_cancelled}};
    explore_run(&exploration);
    cJSON *document = explore_to_json(&exploration);
    free(exploration.replay);
    return document;
}

cJSON *api_stop_search(const catalog *catalog, const cJSON *request, char *error)
{
    (void)catalog, (void)request, (void)error;
    search_cancelled = true;
    return cJSON_CreateObject();
}
