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

/* Adds the files whose path starts with `prefix`, and whose text has `part`. */
static void add_files(cJSON *paths, const char *prefix, const char *part)
{
    for (const embedded_file *each = SOURCE_FILES; each->path != NULL; each++) {
        if (strncmp(each->path, prefix, strlen(prefix)) == 0 && strstr(each->text, part) != NULL)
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
        const char *folder = FORMAT("service/%s/", row->store->name);
        add_files(paths, "lock/kinds/", FORMAT(".name = \"%s\"", row->lock));
        if (row->batched) {
            add_files(paths, FORMAT("%sdebit_batch.c", folder), "");
            cJSON_AddItemToArray(paths, cJSON_CreateString("service/batch.c"));
            add_files(paths, FORMAT("%sdebit_batch_lock.c", folder), "");
        } else {
            add_files(paths, folder, FORMAT("{&debit_%s,", row->debit));
            cJSON_AddItemToArray(paths, cJSON_CreateString("service/reimburse.c"));
        }
        row++;
    }
    cJSON *sources = cJSON_AddObjectToObject(document, "sources");
    for (const embedded_file *each = SOURCE_FILES; each->path != NULL; each++)
        cJSON_AddStringToObject(sources, each->path, each->text);
    return document;
}
