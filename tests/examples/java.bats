#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load check

@test "the mended version always holds" {
    passes_everything --request 'POST /mended' -- "$ROOT/examples/java/run"
}

@test "each classic mistake is found under its condition, and named" {
    for name in "${MISTAKES[@]}"; do
        ! is_shown_in_the_course "POST /mistakes/$name" || continue
        mistake_is_named "$name" --request "POST /mistakes/$name" -- "$ROOT/examples/java/run"
    done
}
