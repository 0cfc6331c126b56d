#!/usr/bin/env bats
load ../helpers
load ../lab/lab
load check

unlocks_early() {
    verdicts_are normal=overspent --store postgres --requests 2 "$@" &&
        json_is 'any(.conditions[0].timeline.reasons[]; .name == "released_before_commit")' true
}

@test "the Spring starter unlocks before its COMMIT, and the mended version always holds" {
    unlocks_early --request 'POST /sql/starter' -- "$ROOT/examples/java/run"
    passes_everything --store postgres --request 'POST /sql/mended' -- "$ROOT/examples/java/run"
}

@test "the Python starter unlocks before its COMMIT, and the mended version holds" {
    unlocks_early -- "$PYTHON" "$ROOT/examples/python/sql_lock.py"
    verdicts_are 'normal=held frozen=held' --store postgres --requests 2 \
        -- "$PYTHON" "$ROOT/examples/python/sql_mended.py"
}
