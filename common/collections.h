/* uthash and utlist, set up so that running out of memory never exits the program. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

/* After a HASH_ADD: whether there was memory for it. */
#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

/* HASH_ADD_STR. If there is no memory for that, it frees the item and sets the variable to NULL. */
#define HASH_ADD_OR_FREE(table, key_field, item)                                                   \
    do {                                                                                           \
        HASH_ADD_STR(table, key_field, item);                                                      \
        if (!HASH_ADDED(item)) {                                                                   \
            free(item);                                                                            \
            (item) = NULL;                                                                         \
        }                                                                                          \
    } while (0)
