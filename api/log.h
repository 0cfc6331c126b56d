/* Writes a line of JSON to standard error for each request. Headers and queries are never logged.
 */
#pragma once

#include "api/request.h"

void log_request(const request *request);
