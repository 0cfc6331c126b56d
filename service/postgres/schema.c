/* The tables are made by whichever node connects first. sql/schema.sql has them. */
#include "service/postgres/store.h"

extern const pg_statement sql_schema;

enum { SCHEMA_VERSION = 1, NO_SCHEMA = 0 };

static bool read_version(pg_connection *connection, operation *op, int64_t *version)
{
    pg_call call = {.statement = SQL("SELECT max(version) AS version FROM overspend_schema")};
    pg_result result = pg_execute(connection, op, &call);
    *version = result.error == PG_OK ? pg_number(&result, 0, "version") : NO_SCHEMA;
    pg_result_free(&result);
    return result.error == PG_OK || result.error == PG_NO_SUCH_TABLE;
}

static bool create_tables(pg_connection *connection, operation *op)
{
    if (pg_execute_sql(connection, op, sql_schema.sql))
        return true;
    text_append(op->error, MESSAGE_SIZE, ". So the service could not make its tables");
    return false;
}

bool postgres_check_schema(pg_connection *connection, operation *op)
{
    int64_t version;
    if (!read_version(connection, op, &version))
        return false;
    if (version == NO_SCHEMA &&
        !(create_tables(connection, op) && read_version(connection, op, &version)))
        return false;
    if (version != SCHEMA_VERSION)
        OPERATION_FAIL(op, FAILURE_REFUSED,
                       "PostgreSQL has version %s of the tables, and this release knows only "
                       "version %d. Use a later release",
                       DECIMAL(version), SCHEMA_VERSION);
    return version == SCHEMA_VERSION;
}
