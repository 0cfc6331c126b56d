#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load check

@test "the mended version always holds" {
    passes_everything --requests 2 -- "$PYTHON" "$ROOT/examples/python/mended.py"
}

@test "each classic mistake is found under its condition, and named" {
    for name in "${MISTAKES[@]}"; do
        ! is_shown_in_the_course "mistakes.py $name" || continue
        mistake_is_named "$name" -- "$PYTHON" "$ROOT/examples/python/mistakes.py" "$name"
    done
}
