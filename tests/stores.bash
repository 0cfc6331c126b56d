# For suites that run against both stores. `STORE=postgres bats FILE` chooses PostgreSQL, and
# scripts/test runs such a suite once with each. These helpers look into the store itself.
# shellcheck disable=SC2034 # start_node reads STORE_FLAGS.

STORE=${STORE:-redis}

# Nodes that start afterwards use it. Redis runs in either case, since most locks need it.
start_store() {
    start_redis
    [[ $STORE == redis ]] || start_postgres_store
}

start_postgres_store() {
    start_postgres
    STORE_FLAGS=(--store postgres --postgres "$POSTGRES_URL")
}

# hold_in_sql SQL: another session runs it, and keeps its locks until end_sql_holder.
hold_in_sql() {
    in_background "$SCRATCH/sql-holder" psql --no-psqlrc "$POSTGRES_URL" --command "$1; SELECT pg_sleep(600)"
    eventually sql_says 1 "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
}
end_sql_holder() {
    sql_says t "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
}
waiting_sessions_are() { sql_says "$1" 'SELECT count(*) FROM pg_locks WHERE NOT granted'; }

sql_text() { printf "'%s'" "${1//\'/\'\'}"; }

if [[ $STORE == redis ]]; then
    # set_balance KMCODE BALANCE: by hand, not with a PUT.
    set_balance() { redis set "$1" "$2" >/dev/null; }
    # balance_is KMCODE BALANCE
    balance_is() { redis_says "$2" get "$1"; }
    # entry_count_is ledger|grants KMCODE COUNT
    entry_count_is() { redis_says "$3" xlen "$1:{$2}"; }
    # key_seconds_left claim|grant KMCODE IDEMPOTENCY_KEY
    key_seconds_left() { redis ttl "$1:{$2}:$3"; }
    # The name of everything that is stored. A balance that was set by hand has only its kmcode.
    stored_names_are() { redis_says "$1" keys '*'; }
    store_write_count() { redis_write_count; }
    signal_store() { kill "-$1" "$REDIS_PID"; }
else
    set_balance() {
        sql "INSERT INTO budgets (kmcode, balance) VALUES ($(sql_text "$1"), $2)
             ON CONFLICT (kmcode) DO UPDATE SET balance = $2"
    }
    balance_is() { sql_says "$2" "SELECT balance FROM budgets WHERE kmcode = $(sql_text "$1")"; }
    entry_count_is() { sql_says "$3" "SELECT count(*) FROM $1 WHERE kmcode = $(sql_text "$2")"; }
    key_seconds_left() {
        sql "SELECT floor(extract(epoch FROM at + interval '24 hours' - now())) FROM $1_keys
             WHERE kmcode = $(sql_text "$2") AND key = $(sql_text "$3")"
    }
    stored_names_are() {
        sql_says "$1" 'SELECT kmcode FROM budgets UNION ALL SELECT kmcode FROM ledger
                       UNION ALL SELECT kmcode FROM grants' && redis_says 0 dbsize
    }
    # Only a transaction that writes uses up an id.
    store_write_count() { sql 'SELECT pg_snapshot_xmax(pg_current_snapshot())'; }
    signal_store() { signal_postgres "$1"; }
fi
