#!/usr/bin/env bats
# shellcheck disable=SC2153 # STATUS is set by the helpers.
load ../helpers
load lab

@test "the search breaks each weak lock, and what it saves replays to the same verdict" {
    for variant in none local getset setnx uuid lua watchdog; do
        lab explore --variant "$variant" --save "$SCRATCH/found.txt" --check --json
        same "$variant $STATUS" "$variant 1"
        json_is '[.verdict, .complete]' '["overspent",true]'
        lab_succeeds scenario "$SCRATCH/found.txt" --variant "$variant" --json
        json_is .verdict overspent
    done
}

@test "the schedule is the shortest" {
    lab_succeeds explore --variant none --json
    json_is '.schedule | join(", ")' 'step A, step B, step A, step B'
    lab_succeeds explore --variant lua --json
    json_is '.schedule | [length, index("expire A") != null]' '[7,true]'
}

@test "it finds nothing where there is nothing, and says how far it looked" {
    for variant in noexpiry fenced batched atomic; do
        lab_succeeds explore --variant "$variant" --check --json
        json_is '[.verdict, .complete, .schedule, .schedules > 0]' '["held",true,[],true]'
    done
    lab_succeeds explore --variant setnx --expiries 0
    contains "$BODY" 'No overspend found for setnx'
    contains "${BODY//$'\n'/ }" 'of 2 requests, each on its own node, with at most 0 expiry and 0 kill moves'
    fits_80_columns
}

@test "with three requests it still finds a lost update, on the smallest budget" {
    lab_succeeds explore --variant none --requests 3 --json
    json_is '[.verdict, .timeline.granted, .timeline.paid]' '["overspent",100,200]'
}

@test "it finds that a fence at the write alone is not enough" {
    copy_source
    cp "$BATS_TEST_DIRNAME"/weak_fence/*.lua "$COPY/service/redis/lua"
    build_copy
    lab_succeeds scenario frozen --variant fenced --json
    json_is .verdict held
    lab_succeeds explore --variant fenced --json
    json_is .verdict overspent
}
