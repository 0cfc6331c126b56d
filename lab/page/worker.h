/* A second process of this lab, which plays schedules for the page. Its work can be ended at any
 * moment, and the page's server outlives it when a broken program makes it fail. */
#pragma once

#include "lab/client/catalog.h"

#include <sys/types.h>

/* It is set in a worker's environment. A worker is `overspend ui`, with the same arguments. */
#define WORKER_VARIABLE "OVERSPEND_WORKER"
/* The line that a worker prints once it listens: its port and its token. */
#define WORKER_READY_FORMAT "worker %d %s\n"

enum { WORKER_TOKEN_SIZE = 64 };

typedef struct {
    const char *name;
    pthread_mutex_t mutex;
    pid_t pid; /* 0 until it is asked, and after it has ended. */
    int port;
    char token[WORKER_TOKEN_SIZE];
    int generation; /* How often worker_end was called. */
} worker;

#define WORKER(its_name)                                                                           \
    {                                                                                              \
        .name = (its_name), .mutex = PTHREAD_MUTEX_INITIALIZER                                     \
    }

/* `arguments` are the lab's own, from "ui" on. */
void worker_set_arguments(string_list arguments);

int worker_generation(worker *worker);
/* Posts the request, and starts the worker first if need be. Like an API call, it returns the
 * reply, or NULL and `error`. If the worker fails, the reply is {"failure": its last words}. If it
 * has been ended since `generation`, the reply also has "interrupted". */
cJSON *worker_ask(worker *worker, int generation, const char *path, const catalog *catalog,
                  const cJSON *request, char *error);
/* Gets the path, if the worker is running. Otherwise NULL. */
cJSON *worker_peek(worker *worker, const char *path);
/* Ends it with all that it has started. Returns the new generation. */
int worker_end(worker *worker);
