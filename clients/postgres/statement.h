/* A piece of SQL. scripts/embed makes one of each .sql file. */
#pragma once

typedef struct {
    /* With a name, each connection prepares it once. Without a name and without values, it may be
     * several statements. */
    const char *name;
    const char *sql;
    const char *shown; /* The part that an observer sees. NULL means all of it. */
} pg_statement;

#define SQL(text) (&(const pg_statement){.sql = (text)})
