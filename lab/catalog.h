/* The service's variants, from GET /variants. The lab knows none of them by name. */
#pragma once

#include "lab/http.h"
#include "lab/options.h"

typedef struct variant_row {
    const char *name, *summary, *route, *lock, *debit;
    bool renewed, idempotent, batched;
    enum { ONE_REDIS, REDLOCK, ZOOKEEPER } servers;
    const char *needs; /* What this machine lacks to run it, or NULL. */
} variant_row;

typedef struct {
    variant_row variants[MAX_LISTED];
    size_t count;
    http_call call;
} catalog;

/* Keeps the variants that `chosen` selects, and fails the rig on an unknown one. */
void catalog_open(catalog *catalog, const list *chosen);
/* Drops those that need more than one Redis, or only add speed. */
void catalog_keep_basic(catalog *catalog);
/* For a command that needs exactly one. */
const variant_row *catalog_open_one(catalog *catalog, const list *chosen);
void catalog_close(catalog *catalog);
