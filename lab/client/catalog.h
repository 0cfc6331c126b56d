/* The service's variants, from GET /variants. The lab knows none of them by name. */
#pragma once

#include "lab/backends/backend.h"
#include "lab/client/http.h"
#include "lab/options.h"

typedef struct variant_row {
    const char *name, *summary, *route, *lock, *debit;
    bool renewed, idempotent, batched;
    const lab_backend *backend; /* NULL if the lab does not know it. The variant is then skipped. */
    const char *skip_reason;    /* Why it cannot run here, or NULL if it can. */
    struct program *program;    /* NULL unless this row is a program that we did not write. */
} variant_row;

typedef struct catalog {
    variant_row variants[MAX_LISTED];
    size_t count;

    /* The text that the rows point to. */
    http_call call;
    char skip_reasons[MAX_LISTED][MESSAGE_SIZE];
} catalog;

/* Keeps the variants that `chosen` selects, and ends the lab with an error if a name is unknown. */
void catalog_open(catalog *catalog, const list *chosen);
/* Drops the variants that need more servers than one Redis, and those that only add speed. */
void catalog_keep_basic(catalog *catalog);
/* Like catalog_open, for a command that needs exactly one variant. */
const variant_row *catalog_open_one(catalog *catalog, const list *chosen);
void catalog_close(catalog *catalog);
