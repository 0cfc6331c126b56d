/* The HTTP API behind the page. Each call takes the request's JSON and returns the reply's,
 * or NULL after writing what is wrong into `error`. Any thread may call them. */
#pragma once

#include "lab/client/catalog.h"

typedef cJSON *api_call(const catalog *catalog, const cJSON *request, char *error);

api_call api_catalog, api_start_load, api_load, api_stage, api_search, api_stop_search, api_cell;

const variant_row *api_variant(const catalog *catalog, const char *name, char *error);
/* Like api_variant, but also fails if the variant cannot run on this machine. */
const variant_row *api_runnable_variant(const catalog *catalog, const char *name, char *error);
