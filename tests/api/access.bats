#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2153 # The helpers set BODY, STATUS and NODE anew in each test.
load ../helpers

setup() {
    open_harness
    start_redis
    redis set 6602 100
}

put() { http PUT /budgets/6602 --data '{"jine": 7}' "$@"; }

@test "with a token, PUT and the lab need it, and claims do not" {
    REIMBURSED_ADMIN_TOKEN=$' s3cret\r' start_node --lab
    for offered in 'X-None: 1' 'Authorization: Bearer s3cre' 'Authorization: Basic s3cret' 'Authorization: Bearer'; do
        put --header "$offered"
        answered 401 forbidden
        same "$(header WWW-Authenticate)" Bearer
    done
    http GET /lab/traces/a
    answered 401 forbidden
    claim none 6602 1 --header 'Lab-Work-Ms: 1'
    answered 401 forbidden
    redis_says 100 get 6602

    claim none 6602 1
    answered 200 approved
    put --header 'authorization: bearer  s3cret'
    answered 200
    same "$(grep -c s3cre "$NODE_LOG")" 0
}

@test "beyond loopback without a token, PUT and the lab are off" {
    start_node --lab --listen 0.0.0.0:0
    NODE=http://127.0.0.1:${NODE##*:}
    put
    answered 403 forbidden REIMBURSED_ADMIN_TOKEN
    http POST /lab/traces/a/go
    answered 403 forbidden
    claim none 6602 1 --header 'Lab-Trace: a'
    answered 403 forbidden
    claim none 6602 1
    answered 200 approved '"balance":99'
}

@test "a page from another origin can neither spend nor reset" {
    start_node
    for origin in https://site.example null http://127.0.0.1:1 "$NODE.site.example"; do
        claim none 6602 1 --header "Origin: $origin"
        answered 403 forbidden
        put --header "Origin: $origin"
        answered 403 forbidden
    done
    claim none 6602 1 --header 'Origin: http://site.example' --header 'Host: site.example'
    answered 403 forbidden
    redis_says 100 get 6602
    claim none 6602 1 --header "Origin: $NODE"
    answered 200 approved
}
