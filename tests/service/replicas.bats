#!/usr/bin/env bats
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers

# This Redis has no replica, so nothing is ever confirmed.
setup() {
    open_harness
    start_redis
    redis set 6602 100
    start_node --min-replicas 1 --redis-timeout-ms 1000
}

@test "an unconfirmed lock is released, and nothing is paid" {
    for variant in noexpiry lua fenced; do
        claim "$variant" 6602 1
        answered 503 unavailable 'too few replicas'
        redis_says 0 exists lock:6602
    done
    redis_says 100 get 6602
}

@test "an unconfirmed debit, replay or PUT is unknown" {
    claim none 6602 1
    answered 504 unknown --min-replicas
    for _ in first replay; do
        claim atomic 6602 1 --header 'Idempotency-Key: k'
        answered 504 unknown
    done
    redis_says 98 get 6602
    http PUT /budgets/6602 --data '{"jine": 5}'
    answered 504 unknown
}

@test "a refusal and a read need no replica" {
    claim atomic 6602 101
    answered 422 insufficient
    http GET /budgets/6602
    answered 200
}
