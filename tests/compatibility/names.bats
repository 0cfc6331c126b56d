#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load names

@test "every released flag, variable, route, JSON key, metric and scenario word is still there" {
    start_redis
    print_names >"$SCRATCH/today"
    missing=$(grep -vFxf "$SCRATCH/today" "$BATS_TEST_DIRNAME/cc9c0fb/names.txt") || (($? == 1))
    same "$missing" ''
}
