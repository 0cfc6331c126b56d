#!/usr/bin/env bats
load ../helpers

@test "a short seeded run of the fuzzer finds nothing" {
    run "$ROOT/scripts/fuzz" 600 -seed=1 -runs=200000
    [[ $status == 0 ]] || fail "$(tail -n 60 <<<"$output")"
    contains "$output" 'Done 200000 runs'
}
