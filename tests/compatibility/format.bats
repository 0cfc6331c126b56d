#!/usr/bin/env bats
# What each release stored must open in every later one. Add formats here; never change one.
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers

@test "format 1 opens whole, and takes further claims" {
    start_redis
    redis <<'STORED'
set 6602 4700
hset budget:{6602} granted 5000 paid 300 owner "" token:fenced 7 token_at:fenced 1798234916207
xadd ledger:{6602} 1798234916000-0 id a-1 jine 100 balance 4900 variant lua node 127.0.0.1:8080
xadd ledger:{6602} 1798234916207-0 id a-2 jine 200 balance 4700 variant fenced node 127.0.0.1:8081 key k
hset claim:{6602}:k id a-2 jine 200 balance 4700 variant fenced node 127.0.0.1:8081
set redisson_lock_token:{lock:6602} 7
STORED
    start_node
    http GET /budgets/6602
    json_is '[.balance, .granted, .paid, .overspent, .lost]' '[4700,5000,300,0,0]'
    http GET /budgets/6602/ledger
    json_is '[.payments[] | [.id, .jine, .balance, .idempotency_key]]' '[["a-1",100,4900,null],["a-2",200,4700,"k"]]'
    for variant in fenced batched atomic; do
        claim "$variant" 6602 200 --header 'Idempotency-Key: k'
        json_is '[.id, .balance, .variant, .node]' '["a-2",4700,"fenced","127.0.0.1:8081"]'
    done
    claim fenced 6602 100
    answered 200 approved '"balance":4600'
}
