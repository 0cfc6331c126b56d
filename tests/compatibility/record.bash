#!/usr/bin/env bash
# Runs a build, and writes what it stores, answers and names into FOLDER. See README.md.
#   usage: BUILD=THE_RELEASE/build tests/compatibility/record.bash FOLDER
# shellcheck disable=SC2119 # start_redis needs no arguments.
set -euo pipefail
HERE=$(dirname "$(readlink -f "$0")")
FOLDER=$1
source "$HERE/../helpers.bash"
source "$HERE/../lab/lab.bash"
source "$HERE/names.bash"

# pay VARIANT KMCODE JINE [CURL_ARGUMENT...]
pay() { claim "$@" && answered 200 approved; }

make_payments() {
    put_budget 6602 5000
    pay none 6602 10
    pay lua 6602 20
    pay watchdog 6602 30
    pay fenced 6602 100 --header 'Idempotency-Key: by-fenced'
    pay batched 6602 200 --header 'Idempotency-Key: by-batched'
    pay atomic 6602 300 --header 'Idempotency-Key: 发票 7'

    # An account in its second period, and one that was set by hand.
    put_budget 7310 900
    pay fenced 7310 400
    put_budget 7310 999999999999
    pay atomic 7310 1
    redis set 差旅费 800 >/dev/null
    pay fenced 差旅费 50

    # An overspent account: both claims read the balance before either writes.
    put_budget overspent 100
    park_claim write first none overspent 100
    pay none overspent 100
    finish_claim first
}

# Each of these claims has its lock and has read, but has not written.
hold_locks() {
    local variant
    for variant in fenced watchdog lua; do
        put_budget "held-$variant" 100
        park_claim write "$variant" "$variant" "held-$variant" 100
    done
}

print_answers() {
    local path
    for path in /budgets/{6602,7310,差旅费,overspent,held-fenced}{,/ledger}; do
        http GET "$path"
        answered 200
        echo "$path $(jq --compact-output . <<<"$BODY")"
    done
}

open_harness
trap close_harness EXIT
start_redis
start_node --lab --lease-ms 3600000
make_payments
hold_locks
redis --eval "$HERE/dump.lua" >"$FOLDER/stored.redis"
print_answers >"$FOLDER/answers.txt"

REDIS_NAME=names start_redis
print_names >"$SCRATCH/names"
LC_ALL=C sort -u "$SCRATCH/names" >"$FOLDER/names.txt"
