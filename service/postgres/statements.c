#include "service/postgres/statements.h"

#include "clients/postgres/step.h"

#include <stdlib.h>

struct transaction {
    pg_pool *pool;
    operation *op;
    pg_loan loan;
    int64_t wait_ms;
};

static outcome outcome_of(pg_error error)
{
    switch (error) {
    case PG_OK:
        return OUTCOME_OK;
    case PG_GAVE_UP_WAITING:
        return OUTCOME_BUSY;
    case PG_DUPLICATE_KEY:
        return OUTCOME_CONFLICT;
    default:
        return OUTCOME_UNAVAILABLE;
    }
}

static pg_result send_alone(const service *service, operation *op, const char *group,
                            const pg_call *call)
{
    const postgres_connections *connections = service->connections;
    pg_loan loan;
    pg_result result = {.error = pg_pool_borrow(connections->pool, op, group, &loan)};
    if (result.error != PG_OK)
        return result;
    result = pg_send(loan.connection, op, call);
    pg_pool_give_back(connections->pool, &loan);
    return result;
}

outcome postgres_read(const service *service, operation *op, const pg_call *call, pg_result *result)
{
    *result = send_alone(service, op, NULL, call);
    return result->error == PG_OK ? OUTCOME_OK : OUTCOME_UNAVAILABLE;
}

outcome postgres_write(const service *service, operation *op, const char *kmcode,
                       const pg_call *call, pg_result *result)
{
    do
        *result = send_alone(service, op, kmcode, call);
    while (result->error == PG_GAVE_UP_WAITING && operation_time_left_ms(op) > 0 &&
           !operation_is_cancelled(op));
    return op->failure == FAILURE_UNKNOWN ? OUTCOME_UNKNOWN : outcome_of(result->error);
}

static outcome transaction_end(transaction *transaction, outcome outcome)
{
    pg_pool_give_back(transaction->pool, &transaction->loan);
    free(transaction);
    return outcome;
}

static pg_error send_sql(transaction *transaction, const pg_statement *statement)
{
    pg_result result =
        pg_send(transaction->loan.connection, transaction->op, &(pg_call){.statement = statement});
    pg_result_free(&result);
    return result.error;
}

outcome transaction_begin(const service *service, operation *op, const char *kmcode,
                          int64_t least_wait_ms, int64_t idle_ms, transaction **begun)
{
    const postgres_connections *connections = service->connections;
    transaction *transaction = calloc(1, sizeof *transaction);
    if (transaction == NULL)
        return outcome_out_of_memory(op);
    transaction->pool = connections->pool;
    transaction->op = op;
    pg_error error = pg_pool_borrow(connections->pool, op, kmcode, &transaction->loan);
    if (error != PG_OK) {
        free(transaction);
        return outcome_of(error);
    }

    transaction->wait_ms = max(operation_time_left_ms(op), least_wait_ms);
    int64_t statement_ms = max(transaction->wait_ms, connections->timeout_ms) + TIMEOUT_MARGIN_MS;
    char begin[MESSAGE_SIZE] = "";
    text_append(begin, sizeof begin,
                "BEGIN; SET LOCAL lock_timeout = %s; SET LOCAL statement_timeout = %s;"
                "SET LOCAL idle_in_transaction_session_timeout = %s",
                DECIMAL(pg_timeout(transaction->wait_ms)), DECIMAL(pg_timeout(statement_ms)),
                DECIMAL(pg_timeout(idle_ms)));
    if (send_sql(transaction, &(pg_statement){.sql = begin, .shown = "BEGIN"}) != PG_OK)
        return transaction_end(transaction, OUTCOME_UNAVAILABLE);
    *begun = transaction;
    return OUTCOME_OK;
}

/* Whatever becomes of the statement, it has no effect without a COMMIT. So it is never unknown. */
outcome transaction_send(transaction *transaction, pg_call call, pg_result *result)
{
    call.wait_ms = max(transaction->wait_ms, 1);
    *result = pg_send(transaction->loan.connection, transaction->op, &call);
    if (result->error == PG_SESSION_ENDED)
        return OUTCOME_LOCK_LOST;
    if (result->error == PG_OTHER_ERROR && operation_is_cancelled(transaction->op))
        return OUTCOME_BUSY;
    return outcome_of(result->error);
}

outcome transaction_commit(transaction *transaction)
{
    operation *op = transaction->op;
    op->phase = PHASE_COMMIT;
    pg_error error = send_sql(transaction, SQL("COMMIT"));
    if (op->failure == FAILURE_UNKNOWN)
        return transaction_end(transaction, OUTCOME_UNKNOWN);
    return transaction_end(transaction,
                           error == PG_SESSION_ENDED ? OUTCOME_LOCK_LOST : outcome_of(error));
}

outcome transaction_roll_back(transaction *transaction, outcome outcome)
{
    /* If the connection is stuck or gone, the pool closes it, which rolls back too. */
    operation *op = transaction->op;
    if (op->failure != FAILURE_UNKNOWN && outcome != OUTCOME_LOCK_LOST) {
        saved_failure reason;
        operation_save_failure(op, &reason);
        op->phase = PHASE_RELEASE;
        send_sql(transaction, SQL("ROLLBACK"));
        operation_restore_failure(op, &reason);
    }
    return transaction_end(transaction, outcome);
}
