#!/usr/bin/env bats
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers

setup() {
    open_harness
    start_redis
    redis set 6602 100
}

metric() { http GET /metrics && awk -v name="reimbursed_$1" '$1 == name { print $2 }' <<<"$BODY"; }
was_renewed() { between "$(metric 'lock_renewals_total{variant="watchdog"}')" 1 99999; }
request_lines() { stop_node && BODY=$(grep '^{' "$NODE_LOG" | jq --slurp .); }

@test "readyz follows Redis, and healthz does not" {
    start_node
    http GET /readyz
    answered 200
    kill_process "$REDIS_PID"
    http GET /readyz
    answered 503 unavailable
    http GET /healthz
    answered 200
    start_redis
    http GET /readyz
    answered 200
}

@test "metrics count outcomes and holds by variant, and name no account" {
    start_node
    redis set acct-x 100
    claim fenced acct-x 60
    claim fenced acct-x 60
    claim fenced acct-x nonsense
    same "$(metric 'claims_total{variant="fenced",outcome="approved"}')" 1
    same "$(metric 'claims_total{variant="fenced",outcome="insufficient"}')" 1
    same "$(metric 'claims_total{variant="atomic",outcome="approved"}')" 0
    same "$(metric 'lock_wait_seconds_count{variant="fenced"}')" 2
    same "$(metric 'lock_hold_seconds_bucket{variant="fenced",le="+Inf"}')" 2
    same "$(metric 'locks_lost_total{variant="fenced"}')" 0
    same "$(metric 'refusals_total{code="invalid"}')" 1
    http GET /metrics
    same "$(grep -c acct-x <<<"$BODY")" 0
}

@test "metrics count renewals and lost locks" {
    start_node --lab --lease-ms 1500
    park_claim write a watchdog 6602 1
    eventually was_renewed
    redis del lock:6602
    finish_claim a
    same "$(metric 'locks_lost_total{variant="watchdog"}')" 1
}

@test "each request is one line of the log, under the id that its reply carries" {
    start_node
    claim atomic 6602 60
    local id
    id=$(header X-Request-Id)
    json_is .id "$id"
    post '{"kmcode": "6602", "jine": 1, "variant": "a\nb"}'
    http GET /healthz
    request_lines
    json_is 'map([.status, .code])' '[[200,"approved"],[400,"invalid"]]'
    json_is '.[0] | [.id, .method, .path, .variant, .kmcode, .jine]' "[\"$id\",\"POST\",\"/reimbursement\",\"atomic\",\"6602\",60]"
    same "$(grep -vc '^reimbursed: warning: ' "$NODE_LOG")" 3
}

@test "--log errors keeps only the server's own failures" {
    start_node --log errors
    claim atomic 6602 1
    claim atomic 6602 1000
    redis set 6602 plenty
    claim atomic 6602 1
    request_lines
    json_is 'map(.code)' '["bad_balance"]'
}
