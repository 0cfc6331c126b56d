/* Which of the flow's steps may share a round trip. clients/redis/rider.h says how. */
#pragma once

#include "service/claim.h"

/* A claim's caller->rehearse_next. */
void claim_rehearse_next(operation *op);
