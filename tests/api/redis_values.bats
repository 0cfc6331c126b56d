#!/usr/bin/env bats
# What only Redis can hold: values that are no balance, and entries of a stream.
load ../helpers

setup() {
    open_harness
    start_redis
    start_node
}

refused_and_left_alone() {
    local before variant
    before=$(redis dump 7310 | cksum)
    for variant in none fenced atomic; do
        claim "$variant" 7310 1
        answered 500 bad_balance
    done
    http GET /budgets/7310
    answered 500 bad_balance
    http PUT /budgets/7310 -d '{"jine": 5}'
    answered 500 bad_balance
    same "$(redis dump 7310 | cksum)" "$before"
}

@test "a stored value that is not a whole number is refused and left as it is" {
    for value in 12.5 -3 '' 1000000000000000; do
        redis set 7310 "$value"
        refused_and_left_alone
    done
}

@test "a key of another type is refused and left as it is" {
    redis rpush 7310 900
    refused_and_left_alone
}

@test "entries of one millisecond are paged apart" {
    for place in 7-0 7-1 7-2; do redis xadd 'ledger:{6602}' "$place" id "$place" jine 1; done
    http GET '/budgets/6602/ledger?after=7-0&limit=1'
    json_is '[.payments[].id, .next]' '["7-1","7-1"]'
}
