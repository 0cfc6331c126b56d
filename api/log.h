/* The service's log, on standard error. Neither function waits for whoever reads it. */
#pragma once

#include "api/request.h"

/* A line of JSON. It never has a header or a query in it. */
void log_request(const request *request);
/* A sentence for the operator, whatever --log says. It adds "reimbursed: " and the newline. */
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);
