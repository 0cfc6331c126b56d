/* Reads a claim from a POST: the account, the amount, the variant and the idempotency key. */
#pragma once

#include "api/request.h"

bool claim_request_read(const request *request, claim *claim, char error[MESSAGE_SIZE]);
