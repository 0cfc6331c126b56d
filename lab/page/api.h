/* What the page asks of the lab. Each takes the request's JSON and returns the reply's,
 * or NULL after writing what is wrong into `error`. Any thread may call them. */
#pragma once

#include "lab/catalog.h"

typedef cJSON *api_call(const catalog *catalog, const cJSON *request, char *error);

api_call api_catalog, api_start_load, api_load, api_stage, api_search, api_cell;

const variant_row *api_variant(const catalog *catalog, const char *name, char *error);
/* The same, unless this machine cannot run it. */
const variant_row *api_runnable_variant(const catalog *catalog, const char *name, char *error);
