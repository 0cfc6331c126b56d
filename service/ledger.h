/* An account's payments, oldest first. */
#pragma once

#include "common/text.h"

enum { CURSOR_SIZE = 2 * DECIMAL_SIZE };

/* A position in the ledger: when the entry was written, and its number within that millisecond. */
typedef struct {
    int64_t at_ms, sequence;
} cursor;

typedef struct {
    cursor cursor;
    const char *id, *variant, *node;
    const char *key; /* NULL if the claim had no Idempotency-Key. */
    int64_t jine, balance;
} payment;

typedef struct {
    payment *payments;
    size_t count;
    void *reply; /* The store's. The payments' strings point into it. */
} ledger_page;

/* Reads "MS-SEQUENCE". */
bool cursor_parse(const char *text, cursor *cursor);
