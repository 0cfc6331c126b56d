#!/usr/bin/env bats
# Clients that send too slowly or never read, a low limit on open files, and SIGHUP.
load ../helpers

setup() {
    open_harness
    start_redis
    redis set 7310 900 >/dev/null
}

# Leaves the descriptor in $SOCKET.
connect() { exec {SOCKET}<>"/dev/tcp/127.0.0.1/${NODE##*:}"; }
connections_are() { http GET /metrics && contains "$BODY" "reimbursed_connections $1"$'\n'; }
has_exited() { ! kill -0 "$NODE_PID" 2>/dev/null; }

# start_node_after SHELL_COMMAND [FLAG...]: the node inherits what that command sets.
start_node_after() {
    printf '#!/bin/bash\n%s\nexec %q "$@"\n' "$1" "$BIN/reimbursed" >"$SCRATCH/reimbursed"
    chmod +x "$SCRATCH/reimbursed"
    BIN=$SCRATCH start_node "${@:2}"
}

# drip START: sends that, and then five spaces a second, for as long as it can.
drip() {
    connect
    printf '%b' "$1" >&"$SOCKET"
    while printf ' ' >&"$SOCKET"; do sleep 0.2; done
}

# Asks for more than the socket's buffers hold, and returns once the node can send no more.
ask_and_never_read() {
    connect
    printf 'GET /openapi.yaml HTTP/1.1\r\nHost: a\r\n\r\n%.0s' {1..1200} >&"$SOCKET"
    eventually log_has_stopped
}

log_has_stopped() {
    local before
    before=$(grep -c openapi "$NODE_LOG") && sleep 0.2 && same "$(grep -c openapi "$NODE_LOG")" "$before"
}

@test "a request that never ends loses its slot, wherever it drips, and a waiting claim keeps its own" {
    REIMBURSED_REQUEST_SECONDS=1 start_node --lab --idle-seconds 1 --wait-ms forever
    redis set lock:7310 other
    begin_claim a fenced 7310 45
    eventually redis_says 'redisson_lock__channel:{lock:7310}' pubsub channels
    local start drippers=() head='POST /reimbursement HTTP/1.1\r\nHost: a\r\n'
    for start in 'POST /' "${head}X-Note:" "${head}Content-Length: 9000\r\n\r\n$(claim_body atomic 7310 1)" \
        'GET /healthz HTTP/1.1\r\nHost: a\r\n\r\nPOST /'; do
        in_background "$SCRATCH/drip" drip "$start"
        drippers+=("$PID")
    done
    for start in "${drippers[@]}"; do
        NODE_PID=$start eventually has_exited
    done
    eventually connections_are 2
    redis del lock:7310
    await_claim a
    answered 200 approved '"balance":855'
}

@test "a client that never reads loses its slot, and a keep-alive connection that is idle does not" {
    REIMBURSED_REQUEST_SECONDS=1 start_node
    connect
    local kept=$SOCKET
    printf 'GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n' >&"$kept"
    ask_and_never_read
    eventually connections_are 2
    printf 'GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n' >&"$kept"
    same "$(grep -c '200 OK' <&"$kept")" 2
}

@test "a client that never reads does not block shutdown, and a claim that outlasts --drain-seconds is answered" {
    REIMBURSED_DRAIN_SECONDS=1 start_node --lab --redis-timeout-ms 60000
    ask_and_never_read
    redis client pause 60000 write
    begin_claim a fenced 7310 45
    eventually redis_is_blocking
    kill -TERM "$NODE_PID"
    sleep 1.3 # The time itself is the condition: longer than --drain-seconds.
    redis client unpause
    await_claim a
    answered 200 approved
    eventually has_exited
    await_process "$NODE_PID"
}

@test "under a low ulimit -n the connection limit is lowered, and engages" {
    start_node_after 'ulimit -n 128'
    eventually grep -q 'max-connections is lowered from 4096 to 32, .* 128 files' "$NODE_LOG"
    for _ in {1..32}; do connect; done
    claim atomic 7310 45
    answered 503 unavailable '32 connections' 'ulimit -n'
    for _ in {1..128}; do connect; done
    timeout "$TIMEOUT_SECONDS" cat <&"$SOCKET" # Closed at once, not left in the backlog.
    redis_says 900 get 7310
}

@test "SIGHUP drains, even when it comes twice" {
    start_node_after "exec env --default-signal=HUP $(printf %q "$BIN/reimbursed") \"\$@\"" \
        --lab --lease-ms 600000 --redis-timeout-ms 60000
    redis client pause 60000 write
    begin_claim a fenced 7310 45
    eventually redis_is_blocking
    kill -HUP "$NODE_PID"
    eventually refuses_connections
    kill -HUP "$NODE_PID"
    redis client unpause
    await_claim a
    answered 200 approved
    await_process "$NODE_PID"
    redis_says 0 exists lock:7310
}

redis_is_blocking() { contains "$(redis info clients)" $'blocked_clients:1\r'; }
refuses_connections() { ! send "$NODE/healthz" >/dev/null; }

@test "under nohup, SIGHUP stays ignored" {
    start_node_after "trap '' HUP"
    kill -HUP "$NODE_PID"
    for _ in 1 2 3; do
        claim atomic 7310 45
        answered 200 approved
    done
}
