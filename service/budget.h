/* An account's totals since its budget was last set. */
#pragma once

#include "service/service.h"

/* Asks to start a new period, in which an account may spend `jine`. */
typedef struct {
    const char *kmcode, *id;
    int64_t jine;
    char key[IDEMPOTENCY_KEY_SIZE]; /* Its Idempotency-Key, or empty. */
} grant_request;

typedef struct {
    int64_t balance;
    int64_t paid;
    bool set_by_hand; /* Someone wrote the balance directly, so the fields below are not known. */
    int64_t granted;
    int64_t overspent; /* Paid beyond what was granted. */
    int64_t lost;      /* Paid, but never taken off the balance. */
} budget;

/* `granted` is NULL for a balance that was set by hand. */
budget budget_of(int64_t balance, int64_t paid, const int64_t *granted);
