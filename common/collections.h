/* uthash and utlist, set up so that running out of memory never exits the program. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

/* After a HASH_ADD: whether there was memory for it. */
#define HASH_ADDED(item) ((item)->hh.tbl != NULL)
