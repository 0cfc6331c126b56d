#!/usr/bin/env bats
# A learner who did the course's exercise on the release keeps their lock file and their row.
# shellcheck disable=SC2153 # The helpers set COPY.
load ../helpers
load ../lab/lab

@test "the released exercise builds, survives the race, and is broken by explore" {
    copy_source
    cp "$BATS_TEST_DIRNAME/cc9c0fb/readback.c" "$COPY/lock/kinds/"
    sed -i "/{\"getset\",/r $BATS_TEST_DIRNAME/cc9c0fb/row.txt" "$COPY/service/variants.c"
    build_copy

    lab_succeeds matrix --variant readback --scenario race-one-node,race --json
    json_is '[.cells[].verdict]' '["held","held"]'
    lab explore --variant readback --expiries 0 --check
    same "$STATUS" 1
    contains "$BODY" 'OVERSPENT by 100: 200 approved from a budget of 100.'
}
