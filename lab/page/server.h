/* Serves the page and its API to one browser, and to no other origin. */
#pragma once

#include "common/address.h"
#include "lab/client/catalog.h"

/* Serves until the program ends, and returns the port. `token` is "" on loopback. */
int page_server_start(const catalog *catalog, const net_address *address, const char *token);
