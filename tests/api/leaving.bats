#!/usr/bin/env bats
# A node that is told to stop, and clients that hang up.
load ../helpers

CHANNEL='redisson_lock__channel:{lock:7310}'

setup() {
    open_harness
    start_redis
    redis set 7310 900 >/dev/null
}

# send_claim NAME VARIANT: as begin_claim, for a node without --lab.
send_claim() {
    in_background "$SCRATCH/claim-$1" curl --disable --silent --write-out '\n%{http_code}' \
        --max-time "$TIMEOUT_SECONDS" --data "$(claim_body "$2" 7310 45)" "$NODE/reimbursement"
    echo "$PID" >"$SCRATCH/claim-$1.pid"
}

lock_for_long() { printf '%s\n' 'hset lock:7310 other:1 1' 'pexpire lock:7310 600000' | redis; }
subscribers_are() { redis_says "$CHANNEL $1" pubsub numsub "$CHANNEL"; }
blocked_clients_are() { contains "$(redis info clients)" "blocked_clients:$1"$'\r'; }
connections_are() { http GET /metrics && contains "$BODY" "reimbursed_connections $1"$'\n'; }

refuses_connections() {
    run send "$NODE/healthz"
    same "$status" 7
}

@test "SIGTERM: new work is refused, a running claim is paid, and its lock is released" {
    count_tokens 7310
    start_node --lease-ms 600000 --redis-timeout-ms 60000
    redis client pause 60000 write
    send_claim a fenced
    eventually blocked_clients_are 1
    kill -TERM "$NODE_PID"
    eventually refuses_connections
    redis client unpause
    await_claim a
    answered 200 approved '"balance":855'
    await_process "$NODE_PID"
    tokens_drawn 7310 1
    redis_says 0 exists lock:7310
}

@test "SIGTERM: a claim that would wait for ever is told busy" {
    start_node --wait-ms forever
    lock_for_long
    send_claim a fenced
    eventually subscribers_are 1
    stop_node
    await_claim a
    answered 429 busy
    redis_says other:1 hkeys lock:7310
    redis_says 900 get 7310
}

@test "SIGTERM: a stalled Redis does not keep the node from answering and leaving" {
    start_node --redis-timeout-ms 500
    redis client pause 60000 write
    send_claim a atomic
    eventually blocked_clients_are 1
    stop_node
    await_claim a
    answered 504 unknown
}

threads_and_descriptors() {
    local threads=("/proc/$NODE_PID/task/"*) descriptors=("/proc/$NODE_PID/fd/"*)
    echo "${#threads[@]} ${#descriptors[@]}"
}

uses_just() { same "$(threads_and_descriptors)" "$1"; }

# hang_up_waiters VARIANT...
hang_up_waiters() {
    local variant client clients=()
    for variant in "$@"; do
        send_claim "${#clients[@]}" "$variant"
        clients+=("$PID")
    done
    eventually connections_are $(($# + 1))
    eventually subscribers_are 1
    for client in "${clients[@]}"; do
        kill_process "$client"
    done
    eventually connections_are 1
    eventually subscribers_are 0
}

has_no_http_connection() {
    local port
    port=$(printf '%04X' "${NODE##*:}")
    # Neither established nor waiting to be closed.
    ! grep -qE "^ *[0-9]+: 0100007F:$port [0-9A-F:]+ (01|08) " /proc/net/tcp
}

@test "waiters that hang up leave no thread, descriptor, subscription or wait queue entry" {
    start_node --wait-ms forever --max-waiters 8
    lock_for_long
    hang_up_waiters fenced # The subscriber's thread and connection start here, and stay.
    eventually has_no_http_connection
    local before
    before=$(threads_and_descriptors)
    hang_up_waiters fenced fenced fenced watchdog watchdog lua lua noexpiry
    hang_up_waiters fenced fenced fenced watchdog watchdog lua lua noexpiry
    eventually uses_just "$before"
    redis del lock:7310
    claim fenced 7310 45
    answered 200 approved '"balance":855'
}

@test "a holder whose client hangs up finishes, and releases its lock" {
    start_node --lease-ms 600000 --redis-timeout-ms 60000
    redis client pause 60000 write
    send_claim a fenced
    eventually blocked_clients_are 1
    kill_process "$PID"
    redis client unpause
    eventually connections_are 1
    redis_says 855 get 7310
    redis_says 0 exists lock:7310
}

@test "a client that hangs up in mid-body is not paid" {
    start_node
    in_background "$SCRATCH/answer" curl --disable --silent --header 'Content-Length: 500' \
        --data "$(claim_body atomic 7310 45)" "$NODE/reimbursement"
    eventually connections_are 2
    kill_process "$PID"
    eventually connections_are 1
    redis_says 900 get 7310
}
