/* Requests to a node that must succeed. Each returns the reply's JSON, which lives in `call`.
 * Any status other than 200 ends the lab with an error. */
#pragma once

#include "lab/client/claim.h"

const cJSON *node_ask(http_call *call, const char *method, const char *url, const char *body);
const cJSON *node_put_budget(http_call *call, const char *node_url, const char *kmcode,
                             int64_t granted);
