/* Explains an error reply. Redis does not always say which command or key an ACL lacks. */
#pragma once

#include "clients/redis/call.h"

/* Appends to `error` what the user must be allowed, if the reply is an ACL's and leaves that out.
 */
void refusal_name_what_is_missing(const redis_call *call, const char *reply,
                                  char error[MESSAGE_SIZE]);
