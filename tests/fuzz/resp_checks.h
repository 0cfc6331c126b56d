/* What must be true of the proxy's parser, for any bytes. Each aborts if it is not. */
#pragma once

#include <stddef.h>

void resp_check_command(const char *bytes, size_t length);
void resp_check_reply(const char *bytes, size_t length);
