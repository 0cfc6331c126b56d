/* The demo's tables. `runs` has a row of `columns` runs for each variant. */
#pragma once

#include "lab/load/run.h"

void table_print_money(const run *runs, size_t count, size_t columns);
void table_print_details(const run *runs, size_t count);
