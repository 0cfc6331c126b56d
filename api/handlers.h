/* The handler of each route, named after the file that defines it. routes.c says which path leads
 * to which. A handler always stores a reply in the request. */
#pragma once

#include "api/request.h"

void claims_handle_post(request *request);
void budgets_handle_put(request *request);
void budgets_handle_get(request *request);
void ledger_handle_get(request *request);
void ledger_handle_grants(request *request);
void status_handle_variants(request *request);
void status_handle_health(request *request);
void status_handle_readiness(request *request);
void status_handle_metrics(request *request);
void status_handle_openapi(request *request);

void traces_handle_get(request *request);
void traces_handle_step(request *request);
void traces_handle_go(request *request);
void traces_handle_delete(request *request);
