/* A variant is a lock, a debit, and whether claims are batched. This table feeds the routes, the
 * help, the lab and the tests. */
#pragma once

#include "service/claim.h"

typedef struct variant {
    const char *name;
    const char *lock; /* The name of a kind in lock/kinds/. */
    const debit *debit;
    enum { ALONE, BATCH } batching; /* BATCH needs a lock with tokens, as it is fenced. */
    const char *route;              /* The article's, if it has one. */
    const char *summary;            /* What it mends over the row above. */
} variant;

enum { MAX_VARIANTS = 64 };

extern const variant VARIANTS[];
extern const size_t VARIANT_COUNT;

/* In any letter case. If there is none, `error` lists the names. */
const variant *variant_find(const char *name, char error[MESSAGE_SIZE]);
/* Whether its lock is built and has its servers. If not, `error` says what it needs. */
bool variant_is_ready(const variant *variant, const service *service, char error[MESSAGE_SIZE]);
