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

@test "a stop ends its search, even one that has not begun" {
    start_ui
    http POST /api/stop --data '{"id": "early"}'
    http POST /api/search --data '{"id": "early", "variant": "none"}'
    json_is '[.complete, .schedules]' '[false,0]'
    http POST /api/search --data '{"id": "other", "variant": "none"}'
    json_is '[.complete, .verdict]' '[true,"overspent"]'

    curl -s "$NODE/api/search" --data '{"variant": "fenced", "requests": 3}' >"$SCRATCH/found" &
    local asking=$!
    is_under_way() { http GET /api/search && [[ $(jq '.schedules > 20' <<<"$BODY") == true ]]; }
    eventually is_under_way
    http POST /api/stop
    wait "$asking"
    same "$(jq -c '[.complete, .schedules > 20]' "$SCRATCH/found")" '[false,true]'
}

@test "a program that fails leaves the lab running, and nothing behind" {
    echo 'echo "no such module" >&2; exit 1' >"$SCRATCH/mine.sh"
    echo secret >"$SCRATCH/mine.env"
    start_ui 127.0.0.1 -- bash "$SCRATCH/mine.sh" "$SCRATCH/mine.env"
    http GET /api/catalog
    json_is '.variants[0] | [.name, .is_program, .sources]' "[\"program\",true,[\"$SCRATCH/mine.sh\"]]"
    stage program
    contains "$(jq -r .failure <<<"$BODY")" 'no such module'
    http POST /api/cell --data '{"variant": "program", "scenario": "race"}'
    json_is '[.verdict, (.failure | contains("no such module"))]' '["skipped",true]'
    http POST /api/load --data '{"variants": ["program"], "condition": "normal"}'
    answered 400

    cp "$ROOT/tests/browser/program.sh" "$SCRATCH/mine.sh"
    http POST /api/restart
    http POST /api/cell --data '{"variant": "program", "scenario": "race"}'
    json_is .verdict overspent
    stage program 'step A'
    json_is '.actors[0].next.phase' write
    kill "$LAB_PID"
    wait "$LAB_PID"
    same "$(find "$SCRATCH" -name 'overspend-*')" ''
}

@test "each call may choose its store and its language" {
    start_ui
    http GET /api/catalog
    json_is '[.store, .stores[].name]' '["redis","redis","postgres"]'
    if [[ $(jq -r '.stores[1].needs' <<<"$BODY") == '' ]]; then
        http GET '/api/catalog?store=postgres'
        json_is '[.store, any(.variants[]; .name == "row-lock")]' '["postgres",true]'
    fi
    http GET '/api/catalog?store=paper'
    answered 400
    http POST '/api/stage?lang=zh' --data '{"variant": "lua", "requests": 4}'
    json_is .detail '请求数只能是 2 或 3'
}

@test "a service that crashes in a game is shown with its last output" {
    command -v python3 >/dev/null || skip 'install python3'
    start_ui 127.0.0.1 --request /claim -- python3 "$ROOT/tests/lab/programs/crashing_service.py" "$SCRATCH/crash"
    stage program 'step B' 'kill B'
    json_is '[.actors[].state]' '["parked","gone"]'
    touch "$SCRATCH/crash"
    stage program 'step B' 'kill B' 'step A'
    contains "$(jq -r .failure <<<"$BODY")" 'out of luck'
}
