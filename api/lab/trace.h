/* A trace is the observer of one claim: it records each step, and can pause the claim before it.
 * docs/lab-api.md describes the headers and routes. */
#pragma once

#include "api/request.h"

#include <cJSON.h>

/* Whether the request has any Lab-* header. */
bool trace_is_requested(const request *request);
/* Applies the Lab-* headers to the claim. */
bool trace_begin(request *request, claim *claim, char error[MESSAGE_SIZE]);
void trace_end(claim *claim);

typedef enum {
    TRACE_LOOK,    /* Change nothing. */
    TRACE_STEP,    /* Run the step that the claim is paused before, or end its work time. */
    TRACE_GO,      /* End its work time, and do not pause again. */
    TRACE_ABANDON, /* Skip every further step except the release. */
} trace_action;

/* Applies the action, waits up to 10 s for the claim to pause or finish, and describes the trace.
 * Returns NULL if no claim with that trace name has arrived. */
cJSON *trace_command(const char *name, trace_action action);

void trace_free_all(void);
