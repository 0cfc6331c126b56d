#include "lab/backends/store.h"

#include <strings.h>

const lab_store LAB_STORE_REDIS = {.name = "redis", .title = "Redis", .flag = ""};

static const lab_store *const STORES[] = {&LAB_STORE_REDIS, &LAB_STORE_POSTGRES};

const lab_store *lab_store_choose(const char *name)
{
    for (size_t i = 0; i < COUNT(STORES); i++) {
        const lab_store *store = STORES[i];
        if (strcasecmp(name, store->name) != 0 && strcasecmp(name, store->title) != 0)
            continue;
        const char *missing = store->check_installed != NULL ? store->check_installed() : NULL;
        if (missing != NULL)
            harness_fail("--store %s: %s", store->name, missing);
        return store;
    }
    harness_fail("unknown store \"%.40s\"; choose from redis, postgres", name);
}
