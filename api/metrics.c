#include "api/metrics.h"

#include "api/log_writer.h"

#include <stdio.h>

static const double US_PER_SECOND = 1e6;

static void print_help_and_type(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP reimbursed_%s %s\n# TYPE reimbursed_%s %s\n", name, help, name, type);
}

static const void *meter_field(const metrics *metrics, size_t variant, size_t offset)
{
    return (const char *)&metrics->variants[variant].locks + offset;
}

static void print_outcomes(FILE *out, const metrics *metrics)
{
    print_help_and_type(out, "claims_total", "counter", "Claims that were answered.");
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        for (outcome each = 0; each < OUTCOME_COUNT; each++) {
            if (each == OUTCOME_CONFLICT)
                continue;
            fprintf(out, "reimbursed_claims_total{variant=\"%s\",outcome=\"%s\"} %s\n",
                    VARIANTS[i].name, each == OUTCOME_OK ? "approved" : OUTCOME_NAMES[each],
                    DECIMAL(metrics->variants[i].outcomes[each]));
        }
    }
}

static void print_conflicts(FILE *out, const metrics *metrics)
{
    print_help_and_type(out, "conflicts_total", "counter",
                        "Writes that found the balance changed, so that their work was wasted.");
    for (size_t i = 0; i < VARIANT_COUNT; i++)
        fprintf(out, "reimbursed_conflicts_total{variant=\"%s\"} %s\n", VARIANTS[i].name,
                DECIMAL(metrics->variants[i].conflicts));
}

static void print_counter(FILE *out, const metrics *metrics, const char *name, size_t offset,
                          const char *help)
{
    print_help_and_type(out, name, "counter", help);
    for (size_t i = 0; i < VARIANT_COUNT; i++)
        fprintf(out, "reimbursed_%s{variant=\"%s\"} %s\n", name, VARIANTS[i].name,
                DECIMAL(*(const atomic_int_fast64_t *)meter_field(metrics, i, offset)));
}

static void print_buckets(FILE *out, const char *name, const char *variant,
                          const histogram *histogram)
{
    int64_t total = 0;
    for (int i = 0; i <= HISTOGRAM_BOUND_COUNT; i++) {
        fprintf(out, "reimbursed_%s_bucket{variant=\"%s\",le=\"", name, variant);
        if (i < HISTOGRAM_BOUND_COUNT)
            fprintf(out, "%g", (double)HISTOGRAM_BOUNDS_US[i] / US_PER_SECOND);
        else
            fputs("+Inf", out);
        fprintf(out, "\"} %s\n", DECIMAL(total += histogram->counts[i]));
    }
    fprintf(out, "reimbursed_%s_sum{variant=\"%s\"} %.6f\n", name, variant,
            (double)histogram->sum_us / US_PER_SECOND);
    fprintf(out, "reimbursed_%s_count{variant=\"%s\"} %s\n", name, variant, DECIMAL(total));
}

static void print_histogram(FILE *out, const metrics *metrics, const char *name, size_t offset,
                            const char *help)
{
    print_help_and_type(out, name, "histogram", help);
    for (size_t i = 0; i < VARIANT_COUNT; i++)
        print_buckets(out, name, VARIANTS[i].name, meter_field(metrics, i, offset));
}

static void print_metrics(FILE *out, const metrics *metrics)
{
    print_outcomes(out, metrics);
    print_conflicts(out, metrics);
    print_histogram(out, metrics, "lock_wait_seconds", offsetof(meter, waits),
                    "From the first try until the lock was granted or given up.");
    print_histogram(out, metrics, "lock_hold_seconds", offsetof(meter, holds),
                    "From the grant until the release.");
    print_counter(out, metrics, "lock_renewals_total", offsetof(meter, renewals),
                  "Leases that were renewed.");
    print_counter(out, metrics, "lock_renewal_failures_total", offsetof(meter, failed_renewals),
                  "Renewals that the server did not answer.");
    print_counter(out, metrics, "locks_lost_total", offsetof(meter, losses),
                  "Holds that had ended before their release.");
    print_help_and_type(out, "refusals_total", "counter",
                        "Requests of any route that were not let in.");
    fprintf(out, "reimbursed_refusals_total{code=\"invalid\"} %s\n", DECIMAL(metrics->invalid));
    fprintf(out, "reimbursed_refusals_total{code=\"forbidden\"} %s\n", DECIMAL(metrics->forbidden));
    print_help_and_type(out, "log_lines_dropped_total", "counter",
                        "Lines of the log that standard error did not take in time.");
    fprintf(out, "reimbursed_log_lines_dropped_total %s\n", DECIMAL(log_writer_dropped_lines()));
    print_help_and_type(out, "connections", "gauge", "Open HTTP connections.");
    fprintf(out, "reimbursed_connections %s\n", DECIMAL(metrics->connections));
}

char *metrics_format(const metrics *metrics)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (out != NULL) {
        print_metrics(out, metrics);
        fclose(out);
    }
    return text;
}
