#pragma once

#include "service/postgres/account.h"

/* The UPDATE of the fenced read. OUTCOME_NO_BUDGET can also mean that the token was too low. */
outcome claim_become_owner(claim *claim);
