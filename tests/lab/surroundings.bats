#!/usr/bin/env bats
# The lab on a machine where something is wrong, and with files as people really save them.
# shellcheck disable=SC2030,SC2031 # Each test sets STATUS and ERRORS before it reads them.
load ../helpers
load lab

# cannot_print ARGUMENT...
cannot_print() {
    STATUS=0
    ERRORS=$(TMPDIR=$SCRATCH timeout "$TIMEOUT_SECONDS" "$BIN/overspend" "$@" 2>&1 >/dev/full) || STATUS=$?
    same "$STATUS" 2 && contains "$ERRORS" 'cannot write to standard output: No space left on device'
}

# with_redis_that SHELL_COMMAND
with_redis_that() {
    mkdir -p "$SCRATCH/bin"
    printf '#!/bin/sh\n%s\n' "$1" >"$SCRATCH/bin/redis-server"
    chmod +x "$SCRATCH/bin/redis-server"
    PATH=$SCRATCH/bin:$PATH lab scenario race --variant none
    same "$STATUS" 2
}

@test "output that cannot be written is an error, with its cause" {
    cannot_print --version
    cannot_print --help
    cannot_print demo --help
    cannot_print scenario race --print
    cannot_print scenario race --variant none
    cannot_print matrix --scenario race --variant none --json
    cannot_print up --port 0
    cannot_print ui --listen 127.0.0.1:0
    STATUS=0
    ERRORS=$(TMPDIR=$SCRATCH "$BIN/overspend" scenario race --variant none 2>&1 >&-) || STATUS=$?
    same "$STATUS" 2
    contains "$ERRORS" 'standard output: it is closed'
}

@test "so is a report or a schedule that cannot be written" {
    lab scenario race --variant none --html /dev/full
    same "$STATUS" 2
    contains "$ERRORS" 'cannot write /dev/full: No space left on device'
    lab_refuses 'cannot write /dev/full: No space left on device' explore --variant none --save /dev/full
    lab_refuses 'No such file or directory' explore --variant atomic --save "$SCRATCH/absent/found.txt"
}

# A limit on the size of files stands in for a full disk, which only root could make.
@test "a TMPDIR that is missing or has no room is named" {
    STATUS=0
    ERRORS=$(TMPDIR=$SCRATCH/absent "$BIN/overspend" scenario race --variant none 2>&1) || STATUS=$?
    same "$STATUS" 2
    contains "$ERRORS" 'No such file or directory. Set TMPDIR'
    STATUS=0
    ERRORS=$(
        trap '' XFSZ
        ulimit -f 0
        TMPDIR=$SCRATCH timeout "$TIMEOUT_SECONDS" "$BIN/overspend" scenario race --variant none 2>&1
    ) || STATUS=$?
    same "$STATUS" 2
    contains "$ERRORS" "cannot write in $SCRATCH/overspend-"
    contains "$ERRORS" 'Set TMPDIR to a folder that has room'
}

@test "a server that dies at the start is reported with how it ended and its last output" {
    with_redis_that 'seq 30000; echo out of luck; exit 3'
    contains "$ERRORS" 'redis-server did not start: it exited with status 3'
    contains "$ERRORS" 'out of luck'
    with_redis_that 'kill -KILL $$'
    contains "$ERRORS" 'it was ended by signal 9. It printed nothing'
}

@test "wide and invisible characters play as clean ones, and the description stays as typed" {
    local nbsp=$'\xC2\xA0' wide=$'\xE3\x80\x80' mark=$'\xEF\xBB\xBF'
    printf '%s\n' "${wide}ａｂｏｕｔ${wide}先读，后写$wide" "budget$nbsp１５０" \
        "${mark}ｒｕｎ${wide}Ａ to write$wide＃ 注释" "$wide" 'run B' 'run A' >"$SCRATCH/mine.txt"
    lab_succeeds scenario "$SCRATCH/mine.txt" --variant none --json
    json_is '[.verdict, .granted, .paid]' '["overspent",150,200]'
    contains "$BODY" '"先读，后写"'
    printf '%s\n' 'budget 10²' 'run A' >"$SCRATCH/mine.txt"
    lab_refuses 'line 1: budget takes a whole number' scenario "$SCRATCH/mine.txt" --variant none
}

@test "a scenario that is not UTF-8 is refused with the line, and such a name leaves JSON valid" {
    printf '%s\n' 'run A' $'about caf\xE9' >"$SCRATCH/mine.txt"
    lab_refuses 'is not UTF-8, on line 2' scenario "$SCRATCH/mine.txt" --variant none --json
    echo 'run A' >"$SCRATCH/"$'caf\xE9.txt'
    lab_succeeds scenario "$SCRATCH/"$'caf\xE9.txt' --variant none --json
    contains "$BODY" $'"caf\xEF\xBF\xBD.txt"'
}

@test "a program that never stops sending is not said to have been waited for" {
    # shellcheck disable=SC2016 # The program's shell expands it.
    lab check -- sh -c 'redis-cli -u "$REDIS_URL" -r 1000 incr counter'
    same "$STATUS" 2
    contains "$ERRORS" 'and was still sending more'
}
