/* An account's payments and grants, oldest first. */
#pragma once

#include "common/text.h"

enum { CURSOR_SIZE = 2 * DECIMAL_SIZE };

/* A position in the ledger: when the entry was written, and a number that the store gave it. */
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
    void (*free_reply)(void *reply);
} ledger_page;

typedef struct {
    cursor cursor;
    const char *id, *node;
    const char *key; /* NULL if the PUT had no Idempotency-Key. */
    int64_t jine;
    bool had_balance;
    int64_t previous_balance;
    cursor ledger_cursor; /* The payments after this one came after the grant. */
} grant;

typedef struct {
    grant *grants;
    size_t count;
    void *reply; /* The store's. The grants' strings point into it. */
    void (*free_reply)(void *reply);
} grant_page;

void ledger_page_free(ledger_page *page);
void grant_page_free(grant_page *page);

/* Reads "MS-SEQUENCE". */
bool cursor_parse(const char *text, cursor *cursor);
