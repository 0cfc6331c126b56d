#pragma once

#include "service/claim.h"

/* The flow for one claim by itself. */
outcome reimburse(claim *claim);
/* The flow of `batched`, in which one claim also pays those that have queued behind it. */
outcome reimburse_in_batch(claim *claim);
