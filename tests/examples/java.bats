#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load check

@test "the starter has its bug, and the mended version has none" {
    verdicts_are frozen=overspent --request 'POST /reimbursement' -- "$ROOT/examples/java/run"
    passes_everything --request 'POST /mended' -- "$ROOT/examples/java/run"
}

@test "each classic mistake is found under its condition, and named" {
    for name in "${MISTAKES[@]}"; do
        mistake_is_named "$name" --request "POST /mistakes/$name" -- "$ROOT/examples/java/run"
    done
}
