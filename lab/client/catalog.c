#include "lab/client/catalog.h"

#include "lab/backends/servers.h"

#include "lab/client/node.h"

#include <stdio.h>
#include <string.h>

static void fetch(http_call *call)
{
    servers servers = {0};
    process node = {0};
    servers_open(&servers, &LAB_BACKEND_REDIS);
    servers_start_node(&servers, &node, ARGV(NULL));
    node_ask(call, "GET", FORMAT("%s/variants", node.url), NULL);
    process_close(&node);
    servers_close(&servers);
}

static variant_row read_row(const cJSON *json, char skip_reason[MESSAGE_SIZE])
{
    variant_row row = {
        .name = json_text(json, "name"),
        .summary = json_text(json, "summary"),
        .route = json_text(json, "route"),
        .lock = json_text(json, "lock"),
        .debit = json_text(json, "debit"),
        .renewed = cJSON_IsTrue(cJSON_GetObjectItem(json, "renewed")),
        .batched = cJSON_IsTrue(cJSON_GetObjectItem(json, "batched")),
        .idempotent = cJSON_IsTrue(cJSON_GetObjectItem(json, "idempotent")),
    };
    const char *servers = json_text(json, "servers");
    row.backend = lab_backend_find(servers);
    if (!cJSON_IsTrue(cJSON_GetObjectItem(json, "built"))) {
        row.skip_reason = json_text(json, "why_not");
    } else if (row.backend == NULL) {
        snprintf(skip_reason, MESSAGE_SIZE, "it needs \"%s\" servers, which this lab cannot start",
                 servers);
        row.skip_reason = skip_reason;
    } else if (row.backend->check_installed != NULL) {
        row.skip_reason = row.backend->check_installed();
    }
    return row;
}

void catalog_open(catalog *catalog, const list *chosen)
{
    memset(catalog, 0, sizeof *catalog);
    fetch(&catalog->call);
    list known = {0};
    const cJSON *row;
    cJSON_ArrayForEach (row, cJSON_GetObjectItem(catalog->call.json, "variants")) {
        const char *name = known.items[known.count++] = json_text(row, "name");
        if (!list_selects(chosen, name))
            continue;
        catalog->variants[catalog->count] = read_row(row, catalog->skip_reasons[catalog->count]);
        catalog->count++;
    }
    list_check(chosen, &known, "variant");
}

void catalog_keep_basic(catalog *catalog)
{
    size_t kept = 0;
    for (const variant_row *row = catalog->variants; row < catalog->variants + catalog->count;
         row++) {
        if (row->backend == &LAB_BACKEND_REDIS && !row->batched && row->skip_reason == NULL)
            catalog->variants[kept++] = *row;
    }
    catalog->count = kept;
}

const variant_row *catalog_open_one(catalog *catalog, const list *chosen)
{
    catalog_open(catalog, chosen);
    if (catalog->count != 1)
        harness_fail("name one variant, as in --variant %s", catalog->variants[0].name);
    return catalog->variants;
}

void catalog_close(catalog *catalog)
{
    http_close(&catalog->call);
}
