/* Samples the total paid and the balance during one run. Any thread may read the samples. */
#pragma once

#include "clients/redis/client.h"
#include "lab/processes/process.h"

#include <cJSON.h>

enum { MAX_SAMPLES = 1024 };

/* Starts as all zeroes. */
typedef struct {
    struct {
        int64_t at_ms, paid, balance;
    } samples[MAX_SAMPLES];
    atomic_size_t count;
    atomic_int_fast64_t began_ms, fault_from_ms, fault_to_ms;

    redis_client *redis;
    const char *kmcode;
    pthread_t thread;
    event stop;
} chart;

void chart_start(chart *chart, const process *redis, const char *kmcode);
void chart_stop(chart *chart);
void chart_add_to_json(const chart *chart, cJSON *object);
