#!/usr/bin/env bats
# The optimistic debit: whatever comes between its read and its write, the money stays exact.
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers

setup() {
    open_harness
    start_redis
    start_node --lab
    put_budget 7310 900
}

conflicts_are() {
    http GET /metrics
    contains "$BODY" "reimbursed_conflicts_total{variant=\"optimistic\"} $1"$'\n'
}

# totals_are BALANCE PAID
totals_are() {
    http GET /budgets/7310
    json_is '[.balance, .paid, .overspent, .lost]' "[$1,$2,0,0]"
}

@test "it starts again after a payment of any safe variant" {
    for other in fenced batched optimistic atomic; do
        park_claim write "$other" optimistic 7310 100
        claim "$other" 7310 1
        finish_claim "$other"
        answered 200 approved
    done
    totals_are 496 404
    conflicts_are 4
}

@test "it decides again after a PUT, or a balance that was changed by hand" {
    park_claim write a optimistic 7310 100
    put_budget 7310 70
    finish_claim a
    answered 422 insufficient
    park_claim write b optimistic 7310 10
    redis set 7310 text
    finish_claim b
    answered 500 bad_balance
    redis set 7310 0070
    park_claim write c optimistic 7310 10
    finish_claim c
    answered 200 approved '"balance":60'
    park_claim write d optimistic 7310 10
    redis del 7310
    finish_claim d
    answered 404 no_budget
    redis_says 0 exists 7310
}

@test "a PUT of the same balance is no conflict, and the new budget pays" {
    park_claim write a optimistic 7310 100
    claim atomic 7310 500
    put_budget 7310 900
    finish_claim a
    totals_are 800 100
    conflicts_are 0
}

@test "a fenced write does not undo its payment" {
    for other in fenced batched; do
        park_claim write "$other" "$other" 7310 1
        claim optimistic 7310 100
        finish_claim "$other"
        answered 409 lock_lost
    done
    totals_are 700 200
}

@test "after --wait-ms a conflict is busy, and pays nothing" {
    start_node --lab --wait-ms 0
    park_claim write a optimistic 7310 100
    claim optimistic 7310 1
    answered 200 approved
    finish_claim a
    answered 429 busy 'kept changing the balance'
    totals_are 899 1
    conflicts_are 1
}
