#include "clients/postgres/step.h"

#include <stdlib.h>
#include <string.h>

#define NUMBER_CAST "::bigint"

/* Only for display. The server always gets the values apart from the SQL. */
static const char *describe_call(const pg_call *call, char text[MESSAGE_SIZE])
{
    const pg_statement *statement = call->statement;
    const char *rest = statement->shown != NULL ? statement->shown : statement->sql;
    text[0] = '\0';
    for (const char *dollar; call->values != NULL && (dollar = strchr(rest, '$')) != NULL;) {
        char *end;
        const char *value = call->values[strtol(dollar + 1, &end, 10) - 1];
        bool is_number = strncmp(end, NUMBER_CAST, strlen(NUMBER_CAST)) == 0;
        text_append(text, MESSAGE_SIZE, is_number ? "%.*s%s" : "%.*s'%s'", (int)(dollar - rest),
                    rest, value);
        rest = is_number ? end + strlen(NUMBER_CAST) : end;
    }
    text_append(text, MESSAGE_SIZE, "%s", rest);
    return text;
}

/* The first value of the first row stands for the whole result. */
static const char *describe_result(const operation *op, const pg_result *result)
{
    if (result->rows == NULL)
        return op->error;
    if (PQnfields(result->rows) == 0)
        return "OK";
    if (pg_row_count(result) == 0)
        return "no row";
    if (PQgetisnull(result->rows, 0, 0))
        return "NULL";
    const char *value = PQgetvalue(result->rows, 0, 0);
    return *value != '\0' ? value : "OK";
}

bool pg_begin_step(operation *op, const pg_call *call)
{
    char text[MESSAGE_SIZE];
    return operation_begin_step(op, op->observer != NULL ? describe_call(call, text) : "");
}

void pg_end_step(operation *op, const pg_call *call, const pg_result *result)
{
    char text[MESSAGE_SIZE];
    if (op->observer != NULL)
        operation_end_step(op, describe_call(call, text), describe_result(op, result));
}

pg_result pg_send(pg_connection *connection, operation *op, const pg_call *call)
{
    if (!pg_begin_step(op, call))
        return (pg_result){.error = PG_OTHER_ERROR};
    pg_result result = pg_execute(connection, op, call);
    pg_end_step(op, call, &result);
    return result;
}
