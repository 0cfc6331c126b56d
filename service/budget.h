/* An account's totals since its budget was last set. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t balance;
    int64_t paid;
    bool set_by_hand; /* Someone wrote the balance directly, so the fields below are not known. */
    int64_t granted;
    int64_t overspent; /* Paid beyond what was granted. */
    int64_t lost;      /* Paid, but never taken off the balance. */
} budget;
