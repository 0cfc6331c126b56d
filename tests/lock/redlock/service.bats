#!/usr/bin/env bats
# The variant redlock, on three servers beside the one that has the money.
load ../../helpers

setup() {
    open_harness
    VOTER_PIDS=()
    local voter
    for voter in 1 2 3; do start_voter "$voter"; done
    VOTERS=unix://$SCRATCH/1.sock,unix://$SCRATCH/2.sock,unix://$SCRATCH/3.sock
    start_redis
    redis set 7310 900 >/dev/null
}

start_voter() {
    # shellcheck disable=SC2034 # Outside, these go on naming the server with the money.
    local REDIS_URL REDIS_SOCKET
    REDIS_NAME=$1 start_redis "${@:2}"
    VOTER_PIDS[$1]=$REDIS_PID
}

# on VOTER COMMAND...: runs a Redis helper there.
on() { REDIS_SOCKET=$SCRATCH/$1.sock "${@:2}"; }

# 400 claims of 100 on a budget of 5000, through two nodes.
spend_a_budget() {
    start_node --redlock "$VOTERS" --work-ms 1 --wait-ms forever
    local first=$NODE
    start_node --redlock "$VOTERS" --work-ms 1 --wait-ms forever
    run "$ROOT/scripts/load" redlock "$first" "$NODE"
    contains "$output" 'approved 50, insufficient 350, busy 0, other 0'
    contains "$output" 'paid 5000, overspent: none seen'
}

@test "two nodes spend a budget exactly, and leave no key" {
    spend_a_budget
    for voter in 1 2 3; do eventually on "$voter" redis_says 0 dbsize; done
}

@test "two nodes spend a budget exactly with one server down" {
    kill_process "${VOTER_PIDS[1]}"
    spend_a_budget
}

@test "two nodes spend a budget exactly with one server frozen" {
    kill -STOP "${VOTER_PIDS[2]}"
    spend_a_budget
}

@test "two servers down is unavailable and names them, until one is back" {
    start_node --redlock "$VOTERS"
    kill_process "${VOTER_PIDS[1]}"
    kill_process "${VOTER_PIDS[3]}"
    claim redlock 7310 45
    answered 503 unavailable 'no majority of the 3' '1.sock cannot be reached' '3.sock cannot be'
    on 2 redis_says 0 dbsize
    redis_says 900 get 7310
    start_voter 3
    claim redlock 7310 45
    answered 200 approved
}

@test "a wrong password is named as the cause, and not shown" {
    for voter in 1 2; do on "$voter" redis config set requirepass right; done
    start_node --redlock "${VOTERS/unix:\/\//unix://:hunter2@}"
    claim redlock 7310 45
    answered 503 unavailable 'refused the user or password' '2.sock refused: NOAUTH'
    [[ $BODY != *hunter2* ]]
}

@test "a round is one step, and a failed try is undone within that step" {
    start_node --redlock " ${VOTERS//,/ , }, " --lab --wait-ms 0 --lease-ms 600000
    on 1 redis set lock:7310 stranger
    on 2 redis rpush lock:7310 stranger
    begin_claim a redlock 7310 45
    await_claim a
    answered 429 busy
    http GET /lab/traces/a
    answered 200 '' 'SET lock:7310 ' ' NX PX 600000"' '"1 of 3: (nil) (nil) OK; taken back"'
    [[ $BODY != *'"release"'* ]]
    on 1 redis_says stranger get lock:7310
    eventually on 3 redis_says 0 dbsize
}

@test "servers that come back empty let a second holder in" {
    start_node --redlock "$VOTERS" --lab --lease-ms 600000 --wait-ms 0
    put_budget 7310 100
    kill_process "${VOTER_PIDS[3]}"
    park_claim write a redlock 7310 100
    contains "$BODY" '"2 of 3: OK OK down"'
    start_voter 3
    claim redlock 7310 100
    answered 429 busy
    kill_process "${VOTER_PIDS[2]}"
    start_voter 2
    claim redlock 7310 100
    answered 200 approved
    finish_claim a
    http GET /budgets/7310
    json_is .overspent 100
}

@test "without its servers, redlock names the flag" {
    start_node
    claim redlock 7310 45
    contains "$BODY" 'start reimbursed with --redlock'
    redis_says 900 get 7310
}

@test "a bad list stops the start, and names the flag" {
    run "$BIN/reimbursed" --listen 127.0.0.1:0 --redis "$REDIS_URL" --redlock "${VOTERS%,*}"
    same "$status" 2
    contains "$output" '--redlock: it needs 3 or more servers'
}
