#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load check

@test "the starter has its bug, and the mended version has none" {
    verdicts_are 'slow=overspent frozen=overspent' -- "$PYTHON" "$ROOT/examples/python/my_lock.py"
    passes_everything --requests 2 -- "$PYTHON" "$ROOT/examples/python/mended.py"
}

@test "each classic mistake is found under its condition, and named" {
    for name in "${MISTAKES[@]}"; do
        mistake_is_named "$name" -- "$PYTHON" "$ROOT/examples/python/mistakes.py" "$name"
    done
}
