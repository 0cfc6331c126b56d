#!/usr/bin/env bats
# A PUT with an Idempotency-Key, and the record of grants.
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers
load ../stores

setup() {
    open_harness
    start_store
    start_node
}

# put KEY JINE
put() { http PUT /budgets/7310 --data "{\"jine\": $2}" --header "Idempotency-Key: $1"; }

@test "a repeated PUT gets the first answer, and does not refill" {
    put q1 900
    first=$BODY
    same "$(header Idempotent-Replayed)" ''
    claim atomic 7310 45 --header 'Idempotency-Key: q1'
    put '"q1"' 900
    same "$STATUS $(header Idempotent-Replayed) $BODY" "200 true $first"
    put q1 901
    answered 422 key_reused 'jine 900'
    put '"open' 900
    answered 400 invalid quote
    balance_is 7310 855
    entry_count_is grants 7310 1
    between "$(key_seconds_left grant 7310 q1)" 86000 86400
    put q2 900
    balance_is 7310 900
}

@test "grants are listed in pages, and divide the ledger into periods" {
    http GET /budgets/7310/grants
    answered 404 no_budget
    put 第一季 900
    id=$(header X-Request-Id)
    claim none 7310 45
    put_budget 7310 0
    put_budget 7310 70
    claim none 7310 7
    http GET '/budgets/7310/grants?limit=2'
    json_is '.grants | map([.jine, .previous_balance, .idempotency_key])' \
        '[[900,null,"第一季"],[0,855,null]]'
    json_is '.grants[0] | [.id, .ledger_cursor]' "[\"$id\",\"0-0\"]"
    http GET "/budgets/7310/grants?after=$(jq -r .next <<<"$BODY")"
    json_is '[.next, .grants[].jine]' '[null,70]'
    http GET "/budgets/7310/ledger?after=$(jq -r '.grants[0].ledger_cursor' <<<"$BODY")"
    json_is '[.payments[].jine]' '[7]'
    entry_count_is ledger 7310 2
}
