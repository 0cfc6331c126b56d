#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load check

@test "the mended Go version always holds" {
    passes_everything -- "$ROOT/examples/go/target/mended"
}

@test "the mended Node version always holds" {
    passes_everything --request 'POST /reimbursement' -- node "$ROOT/examples/node/mended.js"
}
