/* Finds mistyped environment variables, such as REIMBURSED_VARIENT. */
#pragma once

#include "common/text.h"

/* Warns about each variable that starts with `prefix` and is not among `known`. It is no error,
 * because other software may use the prefix. No value is printed: it could be a password. */
void unknown_variables_warn(const char *prefix, string_list known);
