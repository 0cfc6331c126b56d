#!/usr/bin/env bats
# Body size, connections, idle time and waiters. connections_test.c opens 2,000 at once.
load ../helpers

setup() {
    open_harness
    start_redis
    redis mset 7310 900 7311 900 >/dev/null
}

# padded_claim BYTES [CURL_ARGUMENT...]
padded_claim() {
    printf "%-$1s" "$(claim_body atomic 7310 45)" >"$SCRATCH/body"
    post "@$SCRATCH/body" "${@:2}"
}

@test "a body may have 65,536 bytes, whether its length is given or it is chunked" {
    start_node
    for framing in 'Transfer-Encoding:' 'Transfer-Encoding: chunked'; do
        padded_claim 65536 --header "$framing"
        answered 200 approved
        for size in 65537 500000; do
            padded_claim "$size" --header "$framing" --header 'Expect: 100-continue'
            answered 413 invalid 65536
        done
    done
    redis_says 810 get 7310
}

@test "a length past the limit is refused before the body comes" {
    start_node
    claim atomic 7310 45 --header 'Content-Length: 5000000000'
    answered 413 invalid
}

@test "a chunked body without an end is cut off" {
    start_node
    run send --request POST --upload-file - "$NODE/reimbursement" </dev/zero
    [[ $status =~ ^(52|55|56)$ ]] || fail "curl ended with $status: $output"
    claim atomic 7310 45
    answered 200 approved
}

# Leaves the descriptor in $SOCKET.
connect() { exec {SOCKET}<>"/dev/tcp/127.0.0.1/${NODE##*:}"; }
is_healthy() { http GET /healthz && answered 200; }

@test "past --max-connections a client is told so, until one closes" {
    start_node --max-connections 3
    connect
    connect
    connect
    claim atomic 7310 45
    answered 503 unavailable --max-connections
    same "$(header Connection) $(header Retry-After)" 'close 1'
    redis_says 900 get 7310
    exec {SOCKET}<&-
    eventually is_healthy
}

is_closed_by_the_node() { timeout "$TIMEOUT_SECONDS" cat <&"$SOCKET"; }

@test "a silent connection is closed after --idle-seconds, and a waiting claim is not" {
    start_node --lab --idle-seconds 1 --wait-ms forever
    redis set lock:7310 other
    begin_claim a fenced 7310 45
    eventually redis_says 'redisson_lock__channel:{lock:7310}' pubsub channels
    for _ in 1 2; do # The claim has then waited for twice the idle time.
        local began_us=${EPOCHREALTIME/[.,]/}
        connect
        is_closed_by_the_node
        between $((${EPOCHREALTIME/[.,]/} - began_us)) 900000 $((TIMEOUT_SECONDS * 1000000))
    done
    redis del lock:7310
    await_claim a
    answered 200 approved
}

# answers_are COUNT CODE
answers_are() { same "$(cat "$SCRATCH"/answer-* | grep -c "\"code\":\"$2\"")" "$1"; }

@test "a pile-up is cut to --max-waiters at once, and starves neither another account nor /healthz" {
    start_node --max-waiters 50 --wait-ms forever
    printf '%s\n' 'hset lock:7310 other:1 1' 'pexpire lock:7310 600000' | redis
    # The range in the URL's fragment makes curl send 200 requests. The fragment is not sent.
    in_background "$SCRATCH/clients" curl --disable --silent --parallel --parallel-immediate \
        --parallel-max 200 --data "$(claim_body fenced 7310 1)" --output "$SCRATCH/answer-#1" \
        "$NODE/reimbursement#[1-200]"
    local clients=$PID
    eventually answers_are 150 busy
    claim atomic 7310 45
    answered 429 busy --max-waiters
    claim fenced 7311 45
    answered 200 approved
    is_healthy

    redis del lock:7310
    redis publish 'redisson_lock__channel:{lock:7310}' 0
    await_process "$clients"
    answers_are 50 approved
    redis_says 850 get 7310
    claim fenced 7310 45
    answered 200 approved
}
