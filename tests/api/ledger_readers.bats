#!/usr/bin/env bats
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers

setup() {
    open_harness
    start_redis
    start_node --redis-timeout-ms 20000
    redis set 6602 100
    redis eval "for i = 1, 1001 do redis.call('XADD', KEYS[1], '*', 'id', i, 'jine', 1) end" \
        1 'ledger:{7310}'
}

teardown() {
    kill -CONT "$REDIS_PID"
    close_harness
}

# begin_readers COUNT: leaves their statuses in $SCRATCH/statuses, one on each line.
begin_readers() {
    in_background "$SCRATCH/statuses" curl --disable --silent --no-progress-meter --parallel \
        --parallel-immediate --parallel-max 300 --write-out '%{http_code}\n' \
        --output "$SCRATCH/page-#1" "$NODE/budgets/7310/ledger?limit=1000#[1-$1]"
    READERS_PID=$PID
}

has_connections() {
    http GET /metrics && between "$(sed -n 's/^reimbursed_connections //p' <<<"$BODY")" "$1" 999
}

@test "a claim does not wait behind the pages of 64 readers, and no page passes through Lua" {
    claim atomic 6602 1
    start_monitor
    kill -STOP "$REDIS_PID"
    begin_readers 64
    eventually has_connections 65
    in_background "$SCRATCH/claim" send --data "$(claim_body atomic 6602 1)" "$NODE/reimbursement"
    local claim_pid=$PID
    eventually has_connections 66
    kill -CONT "$REDIS_PID"
    await_process "$claim_pid"
    await_process "$READERS_PID"
    stop_monitor
    contains "$(<"$SCRATCH/claim")" approved
    same "$(grep -c '^200$' "$SCRATCH/statuses")" 64
    same "$(grep -c '^XRANGE' <<<"$COMMANDS")" 64
    between "$(sed '/ 6602 /,$d' <<<"$COMMANDS" | wc -l)" 0 32
}

@test "readers past the limit are refused at once, and those that wait do not delay a stop" {
    kill -STOP "$REDIS_PID"
    begin_readers 257
    eventually grep -qs 'too many readers' -r "$SCRATCH" --include 'page-*'
    kill -TERM "$NODE_PID"
    all_but_one_answered() { same "$(cat "$SCRATCH"/page-* | grep -c unavailable)" 256; }
    eventually all_but_one_answered
    kill -CONT "$REDIS_PID"
    await_process "$NODE_PID"
}
