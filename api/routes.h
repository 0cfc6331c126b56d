/* The table of routes, and the checks that all of them share. */
#pragma once

#include "api/request.h"

/* Runs the request's handler, or refuses the request. Either way, it then has a reply. */
void routes_dispatch(request *request);
