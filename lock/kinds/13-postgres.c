/* postgres: an advisory lock, which is a lock on a number that means nothing to the database. It
 * belongs to a session. The server ends a session that is silent for idle_session_timeout, so that
 * timeout is the lease, and any statement renews it.
 *
 * Mends:       the cost of 10-zookeeper.c. The database that you have already keeps the queue.
 * Breaks when: the holder pauses until its session ends, and then writes through another session.
 *              Behind a pooler in transaction mode it is no lock at all: clients share sessions.
 * See it:      $ overspend scenario frozen --variant postgres
 */
#include "lock/postgres/session.h"

static dlock_status postgres_acquire(dlock_hold *hold)
{
    dlock_status status = session_open(hold);
    if (status == DLOCK_OK)
        status = session_wait_for(hold, "SELECT pg_advisory_lock(hashtextextended($1, 0))");
    if (status == DLOCK_OK) /* Only a holder draws a token, so the tokens of a lock rise. */
        status = session_draw_token(hold, "SELECT nextval('public.dlock_token')");
    return status == DLOCK_OK ? DLOCK_OK : session_close(hold, status);
}

/* As long as the session lives, it has the lock. */
static dlock_status postgres_renew(const dlock_hold *hold, operation *renewal)
{
    return session_run(hold, renewal, "SELECT 1");
}

static dlock_status postgres_release(dlock_hold *hold)
{
    dlock_status status =
        session_run(hold, hold->op, "SELECT pg_advisory_unlock(hashtextextended($1, 0))");
    return session_close(hold, status);
}

const dlock_kind dlock_postgres = {
    .name = "postgres",
    .lease_ms = POSTGRES_LEASE_MS,
    .acquire = postgres_acquire,
    .release = postgres_release,
    .renew = postgres_renew,
    .extend = session_extend,
    .backend = "postgres",
    .has_tokens = true,
    .state_size = sizeof(session_state),
};
