#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load check

@test "the Go starter has its bug, and the mended version has none" {
    verdicts_are normal=overspent -- "$ROOT/examples/go/target/starter"
    passes_everything -- "$ROOT/examples/go/target/mended"
}

@test "the Node starter has its bug, and the mended version has none" {
    verdicts_are 'normal=held frozen=overspent' --request 'POST /reimbursement' \
        -- node "$ROOT/examples/node/my_lock.js"
    passes_everything --request 'POST /reimbursement' -- node "$ROOT/examples/node/mended.js"
}
