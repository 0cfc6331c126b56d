/* Access control. A check that returns false has already stored the error reply in the request. */
#pragma once

#include "api/request.h"

/* Refuses requests from other web sites. A browser lets any site send a POST to this machine, but
 * it names that site in the Origin header. */
bool access_check_origin(request *request);
/* For requests that set a budget or pause a claim. They need the admin token, if one is set.
 * If none is set, they are allowed only while the service listens on loopback. */
bool access_check_admin(request *request);
