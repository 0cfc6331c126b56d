#!/usr/bin/env bats
# Fencing tokens, as the service and the lab use them.
load ../helpers
load ../lab/lab

COUNTER='redisson_lock_token:{lock:6602}'

@test "claims on an account with no budget leave no key, and keep a counter that was there" {
    start_redis
    start_node
    for variant in $(variant_names); do
        claim "$variant" 6602 1
        json_is .code no_budget
        redis_says 0 dbsize
    done
    redis incr "$COUNTER"
    claim fenced 6602 1
    redis_says 1 exists "$COUNTER"
}

@test "a claim is paid at once after the counter is lost" {
    start_redis
    start_node --lease-ms 600000
    put_budget 6602 100
    for variant in fenced fenced batched fenced; do
        claim "$variant" 6602 1
        answered 200 approved
        claim "$variant" 6602 1
        redis del "$COUNTER"
    done
}

@test "the fence tells apart tokens that differ in their sixteenth digit" {
    start_redis
    start_node --lab --lease-ms 600000
    put_budget 6602 100
    redis set "$COUNTER" 8000000000000001
    park_claim read stale fenced 6602 1
    redis del lock:6602
    claim fenced 6602 1
    redis_says 8000000000000003 hget 'budget:{6602}' token:fenced
    finish_claim stale
    answered 409 lock_lost
}

@test "a timeline shows each token as its rank" {
    lab_succeeds scenario race --variant fenced --json
    json_is '[.. | .reply? | strings | select(startswith("granted"))]' '["granted 1","granted 2"]'
}
