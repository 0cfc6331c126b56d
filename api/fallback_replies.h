/* Replies for when memory has run out. They are made at start-up, so sending one needs none. */
#pragma once

#include "api/request.h"

typedef struct {
    struct MHD_Response *unavailable, *unknown;
} fallback_replies;

bool fallback_replies_create(fallback_replies *replies);
void fallback_replies_free(fallback_replies *replies);

/* The handler's own reply, unless an allocation failed while the body was read or the reply was
 * built. Then it returns a fallback, and corrects the request's status and log fields. */
struct MHD_Response *fallback_replies_choose(const fallback_replies *replies, request *request);
