#include "api/fallback_replies.h"

#include "api/json.h"

#include <string.h>

static const char UNAVAILABLE[] =
    "{\"code\":\"unavailable\",\"detail\":\"nothing was changed. This node is out of memory\","
    "\"title\":\"Service Unavailable\",\"status\":503}\n";
static const char UNKNOWN[] =
    "{\"code\":\"unknown\",\"detail\":\"the write may have been applied. This node is out of "
    "memory\",\"title\":\"Gateway Timeout\",\"status\":504}\n";

static bool create(struct MHD_Response **response, const char *body)
{
    *response = MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_PERSISTENT);
    return *response != NULL && MHD_add_response_header(*response, "Content-Type",
                                                        "application/problem+json") == MHD_YES;
}

bool fallback_replies_create(fallback_replies *replies)
{
    return create(&replies->unknown, UNKNOWN) && create(&replies->unavailable, UNAVAILABLE) &&
           MHD_add_response_header(replies->unavailable, "Retry-After", "1") == MHD_YES;
}

void fallback_replies_free(fallback_replies *replies)
{
    MHD_destroy_response(replies->unavailable);
    MHD_destroy_response(replies->unknown);
}

/* Judged by the status that the handler chose, if it ran. */
static bool may_have_written(const request *request)
{
    bool only_reads = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    return !only_reads &&
           (request->status == MHD_HTTP_OK || request->status == MHD_HTTP_GATEWAY_TIMEOUT);
}

struct MHD_Response *fallback_replies_choose(const fallback_replies *replies, request *request)
{
    if (!request->out_of_memory && !json_ran_out_of_memory())
        return request->response;
    EXPLAIN(request->log_fields.detail, "out of memory");
    if (may_have_written(request)) {
        request->status = MHD_HTTP_GATEWAY_TIMEOUT; /* The log keeps the true outcome's code. */
        return replies->unknown;
    }
    request->status = MHD_HTTP_SERVICE_UNAVAILABLE;
    request->log_fields.code = "unavailable";
    return replies->unavailable;
}
