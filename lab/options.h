/* The command line of `overspend`. */
#pragma once

#include "common/text.h"

enum { MAX_LISTED = 64 };

typedef struct {
    const char *items[MAX_LISTED];
    size_t count;
} list;

typedef struct {
    const char *argument;
    list variants, conditions, scenarios, urls;
    const char *redis, *host, *save, *html, *listen;
    const char *admin_token; /* From the environment. NULL if none is set. */
    int64_t nodes, clients, port, requests, expiries, min_replicas;
    bool all, json, details, check, print;
} options;

typedef struct {
    const char *name;
    const char *argument; /* What its one argument is called, if it takes one. */
    const char *summary;
    const char *flags; /* The names of those that it takes, with a space on each side. */
    int (*run)(const options *options);
    int status_when_stopped;
} command;

/* `argv` starts at the command's name. Exits after --help, and with status 2 after a mistake. */
void options_read(const command *command, int argc, char **argv, options *options);

/* In any letter case. An empty list has everything. */
bool list_selects(const list *list, const char *name);
/* Fails the rig if the list has a name that is not among the `known`. */
void list_check(const list *chosen, const list *known, const char *what);
