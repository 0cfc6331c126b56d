/* The PostgreSQL session of one hold. Each hold has its own, because an advisory lock belongs to a
 * session, and a session may take a lock again that it has already. */
#pragma once

#include "clients/postgres/pool.h"
#include "lock/kind.h"

enum { POSTGRES_LEASE_MS = 30000 };

/* The state of a hold. */
typedef struct {
    pthread_mutex_t mutex; /* A renewal and the release may come at the same time. */
    pg_loan loan;
} session_state;

/* Gets a connection, and sets two timeouts in the server: idle_session_timeout to the hold's lease,
 * and lock_timeout to the time that is left to wait. */
dlock_status session_open(dlock_hold *hold);
/* Runs SQL that waits for a lock, with the hold's name as $1. DLOCK_BUSY at the deadline. */
dlock_status session_wait_for(dlock_hold *hold, const char *sql);
/* Runs SQL that draws the hold's token from the sequence dlock_token. It makes the sequence if
 * there is none. */
dlock_status session_draw_token(dlock_hold *hold, const char *sql);
/* Runs SQL, which may use the hold's name as $1. DLOCK_LOST if the session has ended, or the
 * answer is false. */
dlock_status session_run(const dlock_hold *hold, operation *op, const char *sql);
/* Sets idle_session_timeout to the hold's new lease. */
dlock_status session_extend(dlock_hold *hold);
/* Gives the connection back, with no lock on it. Returns `status`. */
dlock_status session_close(dlock_hold *hold, dlock_status status);
