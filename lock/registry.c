#include "lock/registry.h"

#define KIND(symbol) extern const dlock_kind symbol;
#include "kinds.inc"
#undef KIND

static const dlock_kind *const KINDS[] = {
#define KIND(symbol) &(symbol),
#include "kinds.inc"
};

const dlock_kind *kind_find(const char *name)
{
    for (size_t i = 0; i < COUNT(KINDS); i++) {
        if (strcmp(KINDS[i]->name, name) == 0)
            return KINDS[i];
    }
    return NULL;
}
