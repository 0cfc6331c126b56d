#!/usr/bin/env bats
# dlock run on each kind of server.
# shellcheck disable=SC2016,SC2030,SC2031,SC2153 # The jobs expand their variables. Each test sets its own.
load ../../helpers
load ../../tcp_servers
load ../../lab/lab
load dlock

# All eight wait behind a first holder. mkdir fails if two of them are inside at once.
eight_runs_take_turns() {
    local pids=() pid
    start_job
    for i in {1..8}; do
        in_background "run-$i.log" "$BIN/dlock" run --wait-ms forever nightly -- sh -ec \
            'mkdir inside; echo "$DLOCK_TOKEN" >>tokens; "$0" show nightly >>shown; rmdir inside' \
            "$BIN/dlock"
        pids+=("$PID")
    done
    dlock run nightly -- touch ran
    exited 75 "process $DLOCK_PID)"
    [[ ! -e ran && ! -e tokens ]]
    finish_job
    for pid in "${pids[@]}"; do
        await_process "$pid" || fail "$(cat run-*.log)"
    done
    same "$(wc -l <tokens)" 8
    sort --check --unique --numeric-sort tokens
    same "$(sed 's/.*with token //' shown)" "$(<tokens)"
}

breaking_the_lock_ends_the_job() {
    start_job --lease-ms 3000
    dlock show --json nightly
    dlock break --owner "$(jq -r .owner <<<"$BODY")" nightly
    exited 0
    await_job
    exited 74 'nightly was lost'
    job_has_ended
}

@test "Redis: eight runs take turns with rising tokens" {
    use_redis
    eight_runs_take_turns
    breaking_the_lock_ends_the_job
}

@test "Cluster: eight runs take turns with rising tokens" {
    start_cluster
    export DLOCK_REDIS=$REDIS_URL
    eight_runs_take_turns
    breaking_the_lock_ends_the_job
    dlock run a b c d -- sh -c 'echo $DLOCK_TOKENS'
    same "$STATUS $(wc -w <<<"$BODY")" '0 4'
}

@test "ZooKeeper: eight runs take turns with rising tokens" {
    needs_zookeeper
    start_zookeeper
    export DLOCK_ZOOKEEPER=$ZOOKEEPER
    eight_runs_take_turns
    breaking_the_lock_ends_the_job
}

@test "PostgreSQL: eight runs take turns with rising tokens" {
    start_postgres
    export DLOCK_POSTGRES=$POSTGRES_URL
    eight_runs_take_turns
    breaking_the_lock_ends_the_job
}

@test "Redlock: a run keeps another out, and has no token" {
    local urls=()
    for name in one two three; do
        REDIS_NAME=$name start_redis
        urls+=("$REDIS_URL")
    done
    export DLOCK_REDLOCK=${urls[0]},${urls[1]},${urls[2]}
    start_job
    dlock run nightly -- true
    exited 75 "process $DLOCK_PID)"
    finish_job
    dlock run --wait-ms 20000 nightly -- printenv DLOCK_TOKEN
    same "$STATUS $BODY" '0 0'
}
