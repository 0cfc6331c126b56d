#!/usr/bin/env bats
# course.bats checks the Spring starter and its mended version.
load ../helpers
load ../lab/lab
load check

@test "the Python starter unlocks before its COMMIT, and the mended version holds" {
    verdicts_are normal=overspent --store postgres --requests 2 \
        -- "$PYTHON" "$ROOT/examples/python/sql_lock.py"
    json_is 'any(.conditions[0].timeline.reasons[]; .name == "released_before_commit")' true
    verdicts_are 'normal=held frozen=held' --store postgres --requests 2 \
        -- "$PYTHON" "$ROOT/examples/python/sql_mended.py"
}
