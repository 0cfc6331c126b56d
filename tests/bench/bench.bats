#!/usr/bin/env bats
# Checks that the benchmark runs and audits. It judges no speed, and starts no peer.
load ../helpers

bench() {
    mkdir -p "$SCRATCH/tmp"
    TMPDIR=$SCRATCH/tmp run "$ROOT/scripts/bench" --seconds 1 --rounds 1 "$@"
    same "$(ls -A "$SCRATCH/tmp")" ''
}

# shellcheck disable=SC2016 # The backquotes are Markdown's.
@test "the benchmark reports what it measured, and only that" {
    bench --contestants 'atomic, healthz' --workloads spread,hot
    same "$status" 0 || fail "$output"
    grep -E '^\| `atomic` \| [1-9].* \| 0 \| [0-9]+% : [0-9]+% \|$' <<<"$output"
    grep -E '^\| `atomic` against `/healthz` \| 0.5x \| [0-9.]+x \| (met|missed) \|$' <<<"$output"
    same "$(grep -c 'not measured' <<<"$output")" 6
}

@test "the audit fails without a lock on the hot account" {
    bench --contestants none --workloads hot
    same "$status" 1
    contains "$output" 'none failed the audit with lost updates'
}

@test "the benchmark names a mistyped choice" {
    bench --contestants fencd
    same "$status" 2
    contains "$output" "no contestant 'fencd'"
    bench --workloads cold
    same "$status" 2
    contains "$output" "no workload 'cold'"
}
