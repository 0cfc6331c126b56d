/* The Load view: one batch of runs at a time, which the page polls. */
#include "lab/load/run.h"
#include "lab/page/api.h"
#include "lab/processes/jobs.h"

#include <stdlib.h>
#include <string.h>

/* Fewer and slower claims than in the demo, so that a class can watch the balance fall. */
enum { NODES = 2, CLIENTS = 16, WORK_MS = 30, RUNS_AT_ONCE = 5 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static run *runs;
static size_t run_count;
static bool running;

static void perform(void *context, size_t index)
{
    (void)context;
    run_perform(&runs[index]);
}

static void *perform_all(void *unused)
{
    jobs_run(run_count, RUNS_AT_ONCE, perform, unused);
    pthread_mutex_lock(&mutex);
    running = false;
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static bool plan(const catalog *catalog, const cJSON *request, run *planned, char *error)
{
    condition condition = 0;
    while (strcmp(CONDITION_NAMES.items[condition], json_text(request, "condition")) != 0) {
        if (++condition == CONDITION_COUNT)
            return FAIL(error, "choose a condition from the catalog");
    }
    const cJSON *name;
    cJSON_ArrayForEach (name, cJSON_GetObjectItem(request, "variants")) {
        *planned =
            (run){.variant = api_runnable_variant(catalog, cJSON_GetStringValue(name), error),
                  .condition = condition,
                  .nodes = NODES,
                  .clients = CLIENTS,
                  .work_ms = WORK_MS};
        if (planned++->variant == NULL)
            return false;
    }
    return true;
}

cJSON *api_start_load(const catalog *catalog, const cJSON *request, char *error)
{
    size_t count = (size_t)cJSON_GetArraySize(cJSON_GetObjectItem(request, "variants"));
    if (count == 0 || count > catalog->count) {
        EXPLAIN(error, "choose from 1 to %zu variants", catalog->count);
        return NULL;
    }
    run *planned = harness_allocate(count, sizeof *planned);
    pthread_mutex_lock(&mutex);
    bool start = plan(catalog, request, planned, error) &&
                 (!running || FAIL(error, "a load is still running"));
    free(start ? runs : planned);
    if (start) {
        runs = planned;
        run_count = count;
        pthread_t thread;
        if (!(running = thread_start(&thread, perform_all, NULL)))
            harness_fail("cannot start a thread");
        pthread_detach(thread);
    }
    pthread_mutex_unlock(&mutex);
    return start ? api_load(catalog, request, error) : NULL;
}

cJSON *api_load(const catalog *catalog, const cJSON *request, char *error)
{
    (void)catalog, (void)request, (void)error;
    cJSON *document = cJSON_CreateObject();
    pthread_mutex_lock(&mutex);
    cJSON_AddBoolToObject(document, "running", running);
    cJSON_AddItemToObject(document, "runs", run_array_to_json(runs, run_count, true));
    pthread_mutex_unlock(&mutex);
    return document;
}
