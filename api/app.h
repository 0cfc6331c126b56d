/* What every request of one process shares. */
#pragma once

#include "api/flags.h"
#include "api/metrics.h"

typedef struct {
    flags flags;
    service service;
    metrics metrics;
    wait_queues claims_in_flight, batch_queues;
    atomic_bool draining;
} app;

/* Whether a claim may choose the variant here. If not, `error` says why. */
bool app_offers(const app *app, const variant *variant, char error[MESSAGE_SIZE]);
