/* A call to PostgreSQL as a step that the operation's observer sees, with its values filled in. */
#pragma once

#include "clients/postgres/connection.h"

/* pg_execute, between the two functions below. */
pg_result pg_send(pg_connection *connection, operation *op, const pg_call *call);

/* If this returns false, fail without executing the call. */
bool pg_begin_step(operation *op, const pg_call *call);
void pg_end_step(operation *op, const pg_call *call, const pg_result *result);
