/* Writes a line of JSON to standard error for each request. It never logs a header or a query. */
#pragma once

#include "api/request.h"

void log_request(const request *request);
