/* The fields of a JSON body, each with the text that the client wrote for it.
 * cJSON's parsed numbers lose that text: 0101 becomes 101, and 6602.10 becomes 6602.1. */
#pragma once

#include "common/text.h"

enum { FIELD_SIZE = 512 };

typedef struct {
    const char *name;
    enum { FIELD_ABSENT, FIELD_NULL, FIELD_STRING, FIELD_NUMBER, FIELD_OTHER } type;
    char text[FIELD_SIZE]; /* A string's value, trimmed and as NFC, or a number as written. */
} field;

/* Fills in each of `fields` from the member with its name, in any letter case. Other members are
 * ignored. `body` must have a NUL after its `length` bytes. */
bool body_read(const char *body, size_t length, field *fields, size_t count,
               char error[MESSAGE_SIZE]);
