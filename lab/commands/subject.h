#pragma once

#include "lab/client/catalog.h"

/* What a command is to judge: the program after "--", or else the one variant that --variant names.
 * The catalog has it as its only row. */
const variant_row *subject_open(catalog *catalog, const options *options);
