/* Validates the two fields of a claim: kmcode, the account code, and jine, the amount. */
#pragma once

#include "api/body.h"

/* Checks a kmcode that is already trimmed. */
bool fields_check_kmcode(const char *kmcode, char error[MESSAGE_SIZE]);
/* On success, the kmcode is field->text. */
bool fields_read_kmcode(const field *field, char error[MESSAGE_SIZE]);

/* Parses the decimal digits without floating point, so an amount is never rounded. */
bool fields_read_jine(const field *field, int64_t minimum, int64_t *jine, char error[MESSAGE_SIZE]);
