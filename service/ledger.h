/* An account's payments, oldest first. */
#pragma once

#include "service/service.h"

/* A place in the ledger: when Redis wrote the entry, and which one of that millisecond it was. */
typedef struct {
    int64_t at_ms, sequence;
} cursor;

/* The strings last until the caller's next command. */
typedef struct {
    cursor cursor;
    const char *id, *variant, *node;
    const char *key; /* NULL if the claim had none. */
    int64_t jine, balance;
} payment;

/* Reads "MS-SEQUENCE". */
bool cursor_parse(const char *text, cursor *cursor);

/* Asks for up to `most` payments after `after`, and says how many came. */
outcome ledger_read(const service *service, operation *op, const char *kmcode, cursor after,
                    int64_t most, size_t *count);
payment ledger_payment(const operation *op, size_t index);
