/* The headers that say what form a body has, and what form the reply should have. */
#pragma once

#include "api/request.h"

/* Whether text/plain comes first in an Accept header, and JSON has no higher q. Takes NULL. */
bool media_prefers_plain_text(const char *accept);

/* False if the body's Content-Encoding or charset would make it unreadable, or read wrongly. A
 * label that makes no difference is allowed: Java clients often declare ISO-8859-1 for plain ASCII.
 */
bool media_check_body(const request *request, char error[MESSAGE_SIZE]);
