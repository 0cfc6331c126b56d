/* What /metrics reports. It is kept by variant, so it does not grow with the accounts. */
#pragma once

#include "lock/meter.h"
#include "service/variants.h"

typedef struct {
    struct {
        atomic_int_fast64_t outcomes[OUTCOME_COUNT];
        meter locks;
    } variants[MAX_VARIANTS];
    atomic_int_fast64_t invalid, forbidden, connections;
} metrics;
