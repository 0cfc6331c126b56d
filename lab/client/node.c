#include "lab/client/node.h"

#include "lab/processes/harness.h"

const cJSON *node_ask(http_call *call, const char *method, const char *url, const char *body)
{
    if (!http_ask(call, method, url, body))
        harness_fail("%s %s failed: %s", method, url, call->text);
    return call->json;
}

const cJSON *node_put_budget(http_call *call, const char *node_url, const char *kmcode,
                             int64_t granted)
{
    return node_ask(call, "PUT", FORMAT("%s/budgets/%s", node_url, kmcode),
                    CLAIM_BODY(kmcode, granted));
}
