#!/usr/bin/env bats
load ../helpers
load lab

@test "the matrix equals the expected table, and explains every cell" {
    matrix_is_as_expected '^(?!zookeeper|postgres)'
}

@test "the expected table has a row for every variant that Redis can serve" {
    start_redis
    start_node
    http GET /variants
    same "$(awk 'NR > 2 { print $1 }' "$BATS_TEST_DIRNAME/verdicts.txt")" "$(jq -r '.variants[] | select(.stores | index("redis")).name' <<<"$BODY")"
}

@test "the matrix prints a table of what was chosen" {
    lab_succeeds matrix --variant getset,lua --scenario race,crash
    [[ $BODY =~ getset\ +OVER\ +STUCK && $BODY =~ lua\ +·\ +· ]] || fail "$BODY"
    fits_80_columns
    lab_refuses 'unknown scenario "rase"; choose from race-one-node' matrix --scenario rase
}
