/* An account's totals for the current period. */
#pragma once

#include "service/service.h"

typedef struct {
    int64_t balance;
    int64_t paid;
    bool set_by_hand; /* Then the rest cannot be told. */
    int64_t granted;
    int64_t overspent; /* Paid beyond the grant. */
    int64_t lost;      /* Paid and never taken off the balance. */
} budget;

outcome budget_put(const service *service, operation *op, const char *kmcode, int64_t granted,
                   budget *budget);
outcome budget_get(const service *service, operation *op, const char *kmcode, budget *budget);
