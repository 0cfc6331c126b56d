/* The catalog, with each variant's real source. */
#include "lab/page/api.h"
#include "lab/page/embedded.h"
#include "lab/page/report.h"

#include <string.h>

const variant_row *api_variant(const catalog *catalog, const char *name, char *error)
{
    for (size_t i = 0; name != NULL && i < catalog->count; i++) {
        if (strcmp(catalog->variants[i].name, name) == 0)
            return &catalog->variants[i];
    }
    EXPLAIN(error, "choose a variant from the catalog");
    return NULL;
}

const variant_row *api_runnable_variant(const catalog *catalog, const char *name, char *error)
{
    const variant_row *variant = api_variant(catalog, name, error);
    return variant != NULL &&
                   (variant->skip_reason == NULL || FAIL(error, "%s", variant->skip_reason))
               ? variant
               : NULL;
}

static void add_file_that_defines(cJSON *paths, const char *type, const char *name)
{
    for (const embedded_file *each = SOURCE_FILES; each->path != NULL; each++) {
        const char *definition = strstr(each->text, FORMAT("\nconst %s ", type));
        if (definition != NULL && strstr(definition, FORMAT(".name = \"%s\"", name)) != NULL)
            cJSON_AddItemToArray(paths, cJSON_CreateString(each->path));
    }
}

cJSON *api_catalog(const catalog *catalog, const cJSON *request, char *error)
{
    (void)request, (void)error;
    cJSON *document = report_describe_catalog(catalog);
    const variant_row *row = catalog->variants;
    cJSON *variant;
    cJSON_ArrayForEach (variant, cJSON_GetObjectItem(document, "variants")) {
        cJSON *paths = cJSON_AddArrayToObject(variant, "sources");
        add_file_that_defines(paths, "dlock_kind", row->lock);
        if (row->batched) {
            cJSON_AddItemToArray(paths, cJSON_CreateString("service/redis/debit_batch.c"));
            cJSON_AddItemToArray(paths, cJSON_CreateString("service/batch.c"));
            cJSON_AddItemToArray(paths, cJSON_CreateString("service/redis/debit_batch_lock.c"));
        } else {
            add_file_that_defines(paths, "debit", row->debit);
            cJSON_AddItemToArray(paths, cJSON_CreateString("service/reimburse.c"));
        }
        row++;
    }
    cJSON *sources = cJSON_AddObjectToObject(document, "sources");
    for (const embedded_file *each = SOURCE_FILES; each->path != NULL; each++)
        cJSON_AddStringToObject(sources, each->path, each->text);
    return document;
}
