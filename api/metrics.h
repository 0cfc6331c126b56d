/* What /metrics reports. Counters are per variant, so more accounts need no more memory. */
#pragma once

#include "lock/meter.h"
#include "service/variants.h"

typedef struct {
    struct {
        atomic_int_fast64_t outcomes[OUTCOME_COUNT];
        atomic_int_fast64_t conflicts;
        meter locks;
    } variants[MAX_VARIANTS];
    atomic_int_fast64_t invalid, forbidden, connections;
} metrics;

/* In Prometheus's text format. The caller frees the result, which is NULL if memory ran out. */
char *metrics_format(const metrics *metrics);
