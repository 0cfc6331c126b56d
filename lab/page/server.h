/* Serves the page and its API to one browser, and to no other origin. */
#pragma once

#include "common/address.h"

#include <stdbool.h>

/* Serves until the program ends, and returns the port. `token` is "" on loopback. Call
 * api_open first. A worker serves only the calls that the page's server hands to it. */
int page_server_start(const net_address *address, const char *token, bool is_worker);
