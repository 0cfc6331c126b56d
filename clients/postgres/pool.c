#include "clients/postgres/pool.h"

#include "common/backoff.h"
#include "common/collections.h"

struct pg_pool {
    pg_pool_options options;
    char *address;

    pthread_mutex_t mutex; /* Guards the fields below, and the private fields of each loan. */
    pg_loan *granted, *waiting;
    int64_t granted_count;
    backoff reconnects; /* Counts only the tries that failed. */
    size_t idle_count;
    pg_connection *idle[];
};

pg_pool *pg_pool_open(const pg_pool_options *options)
{
    pg_pool *pool = calloc(1, sizeof *pool + (size_t)options->size * sizeof(pg_connection *));
    if (pool == NULL || (pool->address = strdup(options->address)) == NULL) {
        free(pool);
        return NULL;
    }
    pool->options = *options;
    pthread_mutex_init(&pool->mutex, NULL);
    return pool;
}

void pg_pool_close(pg_pool *pool)
{
    while (pool->idle_count > 0)
        pg_disconnect(pool->idle[--pool->idle_count]);
    pthread_mutex_destroy(&pool->mutex);
    free(pool->address);
    free(pool);
}

static void remove_loan(pg_loan **list, pg_loan *loan)
{
    DL_DELETE(*list, loan); /* NOLINT(clang-analyzer-*): it supposes a broken list. */
}

static bool group_is_full(const pg_pool *pool, const char *group)
{
    int64_t count = 0;
    for (const pg_loan *each = pool->granted; each != NULL && group != NULL; each = each->next)
        count += each->group != NULL && strcmp(each->group, group) == 0;
    return count >= pool->options.group_size;
}

/* The loan gets an idle connection if there is one, and otherwise the right to open one. */
static bool try_to_grant(pg_pool *pool, pg_loan *loan)
{
    if (pool->granted_count == pool->options.size || group_is_full(pool, loan->group))
        return false;
    remove_loan(&pool->waiting, loan);
    DL_APPEND(pool->granted, loan);
    pool->granted_count++;
    loan->is_granted = true;
    loan->connection = pool->idle_count > 0 ? pool->idle[--pool->idle_count] : NULL;
    return true;
}

static bool is_granted(pg_pool *pool, const pg_loan *loan)
{
    pthread_mutex_lock(&pool->mutex);
    bool granted = loan->is_granted;
    pthread_mutex_unlock(&pool->mutex);
    return granted;
}

/* Even a borrower whose deadline has passed gets `least_ms`. */
static void await_grant(pg_pool *pool, operation *op, const pg_loan *loan, int64_t least_ms)
{
    int64_t deadline_ms = op->deadline_ms;
    if (operation_time_left_ms(op) < least_ms)
        operation_wait_up_to(op, least_ms);
    while (operation_await_wakeup(op, "look for a free connection") && !is_granted(pool, loan))
        continue; /* That wakeup was meant for an earlier wait. */
    op->deadline_ms = deadline_ms;
}

static pg_error take_place(pg_pool *pool, operation *op, pg_loan *loan)
{
    pthread_mutex_lock(&pool->mutex);
    DL_APPEND(pool->waiting, loan);
    if (!try_to_grant(pool, loan)) {
        int64_t least_ms = group_is_full(pool, loan->group) ? pool->options.group_timeout_ms
                                                            : pool->options.timeout_ms;
        pthread_mutex_unlock(&pool->mutex);
        await_grant(pool, op, loan, least_ms);
        pthread_mutex_lock(&pool->mutex);
    }
    pg_error error = PG_OK;
    if (!loan->is_granted) {
        remove_loan(&pool->waiting, loan);
        error = group_is_full(pool, loan->group) ? PG_GAVE_UP_WAITING : PG_OTHER_ERROR;
    }
    pthread_mutex_unlock(&pool->mutex);
    if (error == PG_GAVE_UP_WAITING)
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "PostgreSQL: too many others wait for %s",
                       loan->group);
    else if (error != PG_OK)
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "PostgreSQL: all %s connections are in use",
                       DECIMAL(pool->options.size));
    return error;
}

static pg_connection *open_connection(pg_pool *pool, operation *op)
{
    pthread_mutex_lock(&pool->mutex);
    int64_t pause_ms = backoff_left_ms(&pool->reconnects);
    pthread_mutex_unlock(&pool->mutex);
    clock_sleep_ms(pause_ms);

    pg_connection *connection = pg_connect(pool->address, pool->options.timeout_ms, op);
    if (connection != NULL && pool->options.set_up(connection, op, pool->options.context))
        return connection;
    pg_disconnect(connection);
    if (op->failure == FAILURE_UNKNOWN)
        op->failure = FAILURE_NOT_SENT; /* The borrower's own call has not been sent. */
    pthread_mutex_lock(&pool->mutex);
    backoff_count_try(&pool->reconnects);
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

pg_error pg_pool_borrow(pg_pool *pool, operation *op, const char *group, pg_loan *loan)
{
    *loan = (pg_loan){.group = group, .wakeup = &op->wakeup};
    pg_error error = take_place(pool, op, loan);
    if (error != PG_OK || (loan->connection != NULL && pg_is_idle(loan->connection)))
        return error;
    pg_disconnect(loan->connection); /* The server has closed it, as after a restart. */
    if ((loan->connection = open_connection(pool, op)) != NULL)
        return PG_OK;
    pg_pool_give_back(pool, loan);
    return PG_OTHER_ERROR;
}

void pg_pool_give_back(pg_pool *pool, pg_loan *loan)
{
    bool is_reusable = loan->connection != NULL && pg_is_idle(loan->connection);
    if (!is_reusable)
        pg_disconnect(loan->connection);

    pthread_mutex_lock(&pool->mutex);
    if (is_reusable)
        pool->idle[pool->idle_count++] = loan->connection;
    loan->connection = NULL;
    remove_loan(&pool->granted, loan);
    pool->granted_count--;
    pg_loan *next = pool->waiting;
    while (next != NULL && !try_to_grant(pool, next))
        next = next->next;
    if (next != NULL)
        event_signal(next->wakeup);
    pthread_mutex_unlock(&pool->mutex);
}
