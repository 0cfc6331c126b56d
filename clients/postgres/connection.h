/* One connection to PostgreSQL, which is one session. Only one thread at a time may use it. */
#pragma once

#include "clients/postgres/result.h"
#include "clients/postgres/statement.h"
#include "common/operation.h"

typedef struct pg_connection pg_connection;

typedef struct {
    const pg_statement *statement;
    string_list values; /* For $1, $2 and so on. It may be NULL. */
    /* How long the server may keep it waiting for a lock, on top of the timeout. Cancelling the
     * operation ends such a call, with an unknown outcome. */
    int64_t wait_ms;
} pg_call;

/* As a value for one of the server's timeouts. Those have 32 bits, and 0 means none. */
int64_t pg_timeout(int64_t duration_ms);

bool pg_check_address(const char *address, char error[MESSAGE_SIZE]);

/* NULL if it failed. `timeout_ms` is how long each call waits for its answer. */
pg_connection *pg_connect(const char *address, int64_t timeout_ms, operation *op);
/* Ends the session. Does nothing for NULL. */
void pg_disconnect(pg_connection *connection);
/* Whether it is open, and in no statement and no transaction. It sends nothing. */
bool pg_is_idle(pg_connection *connection);

/* Sends the call, and waits for the whole answer. After a timeout the session stays open, and the
 * next call first waits for this one. The observer is not told: clients/postgres/step.h does that.
 */
pg_result pg_execute(pg_connection *connection, operation *op, const pg_call *call);
/* The same, for SQL that has no values and whose rows are not needed. */
bool pg_execute_sql(pg_connection *connection, operation *op, const char *sql);
