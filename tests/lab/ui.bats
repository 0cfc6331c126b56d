#!/usr/bin/env bats
# The page's server. tests/browser/ drives the page itself.
# shellcheck disable=SC2153 # STATUS is set by the helpers.
load ../helpers
load lab

# stage VARIANT MOVE...
stage() {
    http POST /api/stage --data "$(jq -nc --arg variant "$1" \
        '{variant: $variant, requests: 2, moves: $ARGS.positional}' --args "${@:2}")"
}

@test "the page is closed to other origins and other names" {
    start_ui
    http GET /api/catalog --header "Origin: $NODE"
    answered 200
    http POST /api/cell --header 'Origin: http://elsewhere.test' --data '{}'
    answered 403
    http GET /api/catalog --header 'Host: elsewhere.test'
    answered 403
}

@test "beyond loopback it needs the token that it printed" {
    start_ui 0.0.0.0
    http GET /api/catalog
    answered 401
    http GET /api/catalog --header "Authorization: Bearer ${TOKEN%?}x"
    answered 401
    http GET /api/catalog --header "Authorization: Bearer $TOKEN"
    answered 200
}

@test "each variant comes with its real source" {
    start_ui
    http GET /api/catalog
    json_is '[.variants[] | select(.name != "batched").sources | length] | unique' '[3]'
    json_is '.variants[] | select(.name == "batched").sources[1:]' \
        '["service/redis/debit_batch.c","service/batch.c","service/redis/debit_batch_lock.c"]'
    json_is '.sources[.variants[] | select(.name == "lua").sources[0]]' "$(<"$ROOT"/lock/kinds/07-lua.c)"
}

@test "a stage plays on, undoes a kill, and ends with a verdict" {
    start_ui
    stage lua 'step A' 'step A'
    json_is '[.finished, .actors[0].next.text, .actors[0].can_expire]' '[false,"SET 6602 0",true]'
    stage lua 'step A' 'step A' 'kill A'
    json_is '.actors[0].state' gone
    stage lua 'step A' 'step A' 'step B'
    json_is '[.actors[].state]' '["parked","blocked"]'
    stage lua 'step A' 'step A' 'step B' 'expire A' 'step B' 'step B' 'step B' 'step B' 'step A' 'step A'
    json_is '[.finished, .verdict, .spent, .balance]' '[true,"overspent",200,0]'
}

@test "a bad request is refused, and the lab goes on" {
    start_ui
    stage nonsense
    answered 400
    stage lua 'step C'
    answered 400
    stage lua 'outlast A 10'
    answered 400
    http POST /api/cell --data "{\"variant\": \"lua\", \"scenario\": \"$ROOT/lab/scenarios/02-race.txt\"}"
    answered 400
    http POST /api/load --data '{"variants": [1], "condition": "normal"}'
    answered 400
    http POST /api/cell --data '{"variant": "none", "scenario": "race"}'
    json_is .verdict overspent
}

@test "a report that cannot be written is refused before the run" {
    lab_refuses 'cannot write' matrix --html "$SCRATCH/absent/report.html"
}
