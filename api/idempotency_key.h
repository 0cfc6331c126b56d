/* The value of an Idempotency-Key header. */
#pragma once

#include "service/claim.h"

/* The value may be quoted: "abc" and abc are the same key. Inside quotes, \" and \\ are escapes. */
bool idempotency_key_read(const char *header, char key[IDEMPOTENCY_KEY_SIZE],
                          char error[MESSAGE_SIZE]);
