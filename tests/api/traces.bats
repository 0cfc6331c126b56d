#!/usr/bin/env bats
# Tracing and stepping a claim, and what is left when nobody finishes it.
load ../helpers

setup() {
    open_harness
    start_redis
    start_node --lab
    redis set 7310 900 >/dev/null
}

nothing_paid_and_no_lock() {
    redis_says 0 exists lock:7310
    redis_says 900 get 7310
}

@test "a trace lists each step with its phase and reply" {
    claim getset 7310 45 -H 'Lab-Trace: a'
    trace_is a 'done'
    json_is '[.events[].phase]' '["acquire","acquire","read","write","release"]'
    json_is '.events[2] | [.step, .reply]' '["GET 7310","900"]'
}

@test "a stepped claim is blocked while the lock is taken" {
    redis set lock:7310 1
    park_claim acquire a lua 7310 45
    step a
    json_is .state blocked
    redis del lock:7310
    step a
    json_is '[.state, .next.step]' '["parked","GET 7310"]'
}

@test "Lab-Work-Ms holds a claim between its read and its write, until told to go" {
    begin_claim a lua 7310 45 -H 'Lab-Work-Ms: 600000'
    eventually trace_is a working
    json_is '.events[-1].phase' read
    finish_claim a
    answered 200 approved
}

@test "DELETE abandons a claim, which still releases its lock" {
    for variant in noexpiry local watchdog local; do
        park_claim write a "$variant" 7310 45
        http DELETE /lab/traces/a
        await_claim a
        answered 503 unavailable abandoned
        nothing_paid_and_no_lock
    done
}

@test "a parked claim is abandoned when its client goes" {
    park_claim write a noexpiry 7310 45
    kill_process "$CLIENT_PID"
    eventually trace_is a 'done'
    nothing_paid_and_no_lock
}

@test "a node that stops abandons its parked claims, and answers them" {
    park_claim write a noexpiry 7310 45
    stop_node
    await_claim a
    answered 503 unavailable
    nothing_paid_and_no_lock
}

@test "a name in use, or a bad header, is refused" {
    park_claim read a none 7310 45
    for header in 'Lab-Trace: a' 'Lab-Trace: a/b' 'Lab-Step: 1' 'Lab-Work-Ms: 2s'; do
        claim none 7310 45 -H "$header"
        answered 400 invalid "${header%%:*}"
    done
    nothing_paid_and_no_lock
}
