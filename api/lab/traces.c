/* /lab/traces/{name} */
#include "api/handlers.h"
#include "api/lab/trace.h"
#include "api/reply.h"

static void command(request *request, trace_action action)
{
    cJSON *trace = trace_command(request->segment, action);
    if (trace != NULL)
        reply_json(request, trace);
    else
        reply_problem(request, PROBLEM_NOT_FOUND, "no claim has come with that Lab-Trace header");
}

void traces_handle_get(request *request)
{
    command(request, TRACE_LOOK);
}

void traces_handle_step(request *request)
{
    command(request, TRACE_STEP);
}

void traces_handle_go(request *request)
{
    command(request, TRACE_GO);
}

void traces_handle_delete(request *request)
{
    command(request, TRACE_ABANDON);
}
