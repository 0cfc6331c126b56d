#!/usr/bin/env bats
# A node whose standard error is a pipe. The test holds its other end, and reads when it chooses.
# shellcheck disable=SC2034 # close_harness reads OTHER_PIDS.
load ../helpers

setup() {
    open_harness
    start_redis
    redis set 6602 100
    mkfifo "$SCRATCH/pipe"
    "$BIN/reimbursed" --listen 127.0.0.1:0 --redis "$REDIS_URL" 2>"$SCRATCH/pipe" >/dev/null 3>&- &
    NODE_PID=$!
    OTHER_PIDS[NODE_PID]=$NODE_PID
    exec {PIPE}<"$SCRATCH/pipe"
    local line
    until [[ ${line-} =~ listening\ on\ (http://[^\;]*) ]]; do read -r line <&"$PIPE"; done
    NODE=${BASH_REMATCH[1]}
}

# Each request leaves a line of over 600 bytes.
make_lines() { send --no-globoff --fail-early "$NODE/$(printf %0500d 0)-[1-$1]" >/dev/null; }
dropped() { http GET /metrics && sed -n 's/^reimbursed_log_lines_dropped_total //p' <<<"$BODY"; }
has_dropped() { between "$(dropped)" "$1" "$1"; }
has_ended() { ! kill -0 "$NODE_PID"; }

# Ends the node, and leaves the lines of JSON in $BODY, as a list.
stop_and_read() {
    kill -TERM "$NODE_PID"
    cat <&"$PIPE" >"$SCRATCH/log"
    await_process "$NODE_PID"
    BODY=$(grep '^{' "$SCRATCH/log" | jq --slurp --compact-output 'map({status, dropped_lines})')
}

@test "while nobody reads the log, claims are answered and SIGTERM ends the node" {
    make_lines 300
    claim atomic 6602 60
    answered 200 approved
    kill -TERM "$NODE_PID"
    eventually has_ended
    await_process "$NODE_PID"
}

@test "lines that do not fit are counted, and reported when the log moves again" {
    make_lines 3500
    local count
    count=$(dropped)
    between "$count" 1 3499
    stop_and_read
    json_is 'map(.dropped_lines // 0) | add' "$count"
    json_is 'map(select(.status)) | length' $((3500 - count))
}

@test "a reader that is behind at the exit still gets every line" {
    make_lines 300
    has_dropped 0
    stop_and_read
    json_is 'map(select(.status)) | length' 300
}

@test "once the reader has gone, lines are counted as dropped" {
    exec {PIPE}<&-
    claim atomic 6602 60
    answered 200 approved
    local before
    before=$(dropped)
    make_lines 5
    has_dropped_five_more() { between "$(dropped)" $((before + 5)) $((before + 10)); }
    eventually has_dropped_five_more
}
