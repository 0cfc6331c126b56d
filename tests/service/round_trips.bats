#!/usr/bin/env bats
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers

setup() {
    open_harness
    start_redis
    start_node --lab
    put_budget 6602 1000000
}

reads() { redis info stats | sed -n 's/^total_reads_processed:\([0-9]*\).*/\1/p'; }

# round_trips VARIANT [CURL_ARGUMENT...]: of one claim, averaged so that redis-cli's own round off.
round_trips() {
    local before
    claim "$1" 6602 1 # Loads the scripts.
    before=$(reads)
    for _ in {1..10}; do claim "$1" 6602 1 "${@:2}"; done
    echo $((($(reads) - before) / 10))
}

@test "each step is one round trip, whether or not the lab observes it" {
    for variant in lua watchdog fenced; do
        same "$(round_trips "$variant")" 4
        same "$(round_trips "$variant" --header 'Lab-Trace: a')" 4
    done
    same "$(round_trips batched)" 2
    same "$(round_trips batched --header 'Lab-Trace: a')" 2
}

@test "a waiter reads the balance only once it has the lock" {
    claim watchdog 6602 1
    claim watchdog 6602 1
    park_claim write holder watchdog 6602 999998
    in_background "$SCRATCH/waiter" send --data "$(claim_body watchdog 6602 1)" "$NODE/reimbursement"
    local waiter=$PID
    eventually redis_says 'redisson_lock__channel:{lock:6602} 1' pubsub numsub 'redisson_lock__channel:{lock:6602}'
    finish_claim holder
    await_process "$waiter"
    contains "$(<"$SCRATCH/waiter")" insufficient
}

@test "after SCRIPT FLUSH a write comes before its release, even if another node loaded the release" {
    claim fenced 6602 1
    park_claim write holder fenced 6602 1
    redis script flush
    redis script load "$(<"$ROOT/lock/kinds/hash_release.lua")"$'\n'
    start_monitor
    finish_claim holder
    stop_monitor
    answered 200 approved
    same "$(grep -c ' PUBLISH ' <<<"$COMMANDS")" 1
    contains "$(tail -n 1 <<<"$COMMANDS")" ' PUBLISH '
}

@test "a write whose script must be loaded still comes before its release" {
    claim fenced 6602 1
    redis script flush
    start_monitor
    claim fenced 6602 1
    stop_monitor
    same "$(grep -c ' PUBLISH ' <<<"$(tail -n 2 <<<"$COMMANDS")")" 2
    same "$(grep -c ' PUBLISH ' <<<"$COMMANDS")" 2
}
