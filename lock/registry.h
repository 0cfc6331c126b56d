/* The kinds in this build: whatever the files in lock/kinds/ define. */
#pragma once

#include "lock/kind.h"

/* NULL if this build has no such kind. */
const dlock_kind *kind_find(const char *name);
