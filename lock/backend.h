/* The servers that a kind needs in place of the client's one Redis. A client opens them once, if
 * its options say where they are. */
#pragma once

#include "common/text.h"
#include "lock/dlock.h"

typedef enum { BACKEND_REDLOCK, BACKEND_ZOOKEEPER, BACKEND_COUNT } backend_id;

/* As the client's options and the service's flags call them. */
extern const char *const BACKEND_NAMES[BACKEND_COUNT];

typedef struct {
    backend_id id;
    /* Checks the address, and does not fail for a server that is down. The client's other fields
     * are set. What it returns is each hold's `servers`. */
    void *(*open)(const char *address, const dlock_client *client, char error[MESSAGE_SIZE]);
    void (*close)(void *servers);
} backend;

/* NULL if no kind in this build uses it. */
const backend *backend_find(backend_id id);
