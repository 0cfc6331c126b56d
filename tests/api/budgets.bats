#!/usr/bin/env bats
# PUT and GET /budgets/{kmcode}, and balances that someone set by hand.
load ../helpers
load ../stores

setup() {
    open_harness
    start_store
    start_node
}

totals_are() {
    http GET /budgets/7310
    json_is '[.balance, .granted, .paid, .overspent, .lost]' "$1"
}

@test "a PUT starts a new period, and the ledger keeps its past" {
    put_budget 7310 900
    for variant in none fenced atomic; do
        claim "$variant" 7310 45
    done
    totals_are '[765,900,135,0,0]'
    put_budget 7310 0
    totals_are '[0,0,0,0,0]'
    entry_count_is ledger 7310 3
}

@test "a budget set by hand pays, and has null for what it cannot tell" {
    set_balance 7310 900
    claim watchdog 7310 45
    totals_are '[855,null,45,null,null]'
    put_budget 7310 900
    set_balance 7310 2000
    totals_are '[2000,null,0,null,null]'
}

@test "a balance of 15 digits is not rounded" {
    set_balance 7310 999999999999999
    for variant in none fenced atomic; do
        claim "$variant" 7310 1
    done
    answered 200 approved '"balance":999999999999996,'
    balance_is 7310 999999999999996
}

@test "a kmcode in the path is percent-decoded once, as no_budget spells it" {
    claim none '餐费 5%41+' 45
    answered 404 no_budget 'PUT /budgets/%E9%A4%90%E8%B4%B9%205%2541%2B '
    put_budget %E9%A4%90%E8%B4%B9%205%2541%2B 900
    balance_is '餐费 5%41+' 900
}

@test "a bad PUT changes nothing" {
    for kmcode in lock%3A7310 a%2Fb 7310%00x %2E%2E %FF '' '7310?jine=5'; do
        http PUT "/budgets/$kmcode" -d '{"jine": 5}'
        answered 400 invalid
    done
    for body in '{"jine": -5}' '{}' 5 '{"kmcode": "7311", "jine": 5}'; do
        http PUT /budgets/7310 -d "$body"
        answered 400 invalid
    done
    http GET /budgets/7310
    answered 404 no_budget
    stored_names_are ''
}
