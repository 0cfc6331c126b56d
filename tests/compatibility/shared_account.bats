#!/usr/bin/env bats
# A released node and today's node on one account, as during a rolling upgrade. The released node is
# played by redis-cli, which sends that release's scripts with the keys and arguments that it sent.
load ../helpers

RELEASED_LUA=$BATS_TEST_DIRNAME/cc9c0fb/lua
LEASE_MS=3600000
OLD_OWNER=0b5c1f52-7a34-4c1e-9d60-3f8e2a9b7c11:1
CHANNEL='redisson_lock__channel:{lock:6602}'

setup() {
    open_harness
    start_redis
    start_node --lab --lease-ms "$LEASE_MS" --wait-ms forever
    put_budget 6602 500
}

## The released node. Each step takes its expected reply first.

# released_script EXPECTED NAME KEY_COUNT KEY... ARGUMENT...: a * in EXPECTED stands for anything.
released_script() {
    local file=$RELEASED_LUA/$2.lua shared reply
    shared=$(sed -n 's/^--include //p' "$file" | (cd "$RELEASED_LUA/shared" && xargs -r cat))
    reply=$(redis eval "$shared"$'\n'"$(<"$file")" "${@:3}" | paste -s -d ' ')
    # shellcheck disable=SC2053 # It is a pattern.
    [[ $reply == $1 ]] || fail "expected of $2: $1" "got: $reply"
}

old_acquires() {
    released_script "$1" hash_acquire 2 lock:6602 'redisson_lock_token:{lock:6602}' "$OLD_OWNER" "$LEASE_MS"
}
old_renews() { released_script "$1" hash_renew 1 lock:6602 "$OLD_OWNER" "$LEASE_MS"; }
old_releases() { released_script "$1" hash_release 1 lock:6602 "$OLD_OWNER" PUBLISH "$CHANNEL"; }

# old_debit_script EXPECTED NAME ARGUMENT...: $KEY, if set, is the claim's Idempotency-Key.
old_debit_script() {
    local keys=(6602 'budget:{6602}' 'ledger:{6602}' ${KEY:+"claim:{6602}:$KEY"})
    released_script "$1" "$2" "${#keys[@]}" "${keys[@]}" "${@:3}"
}
# old_reads EXPECTED TOKEN. Each of its claims is for 100.
old_reads() { old_debit_script "$1" fenced_read "$OLD_OWNER" fenced "$2" "$LEASE_MS" 100; }
# old_writes EXPECTED BALANCE_THAT_IT_READ
old_writes() { old_debit_script "$1" fenced_write "$OLD_OWNER" "$2" old-1 100 fenced old-node; }
old_pays_atomically() { old_debit_script "$1" atomic_debit old-2 100 atomic old-node; }

next_token() { echo $(($(redis get 'redisson_lock_token:{lock:6602}') + 1)); }
end_lease() { redis_says 1 del lock:6602; }

# totals_are BALANCE PAID PAYMENTS
totals_are() {
    http GET /budgets/6602
    json_is '[.balance, .paid, .overspent, .lost]' "[$1,$2,0,0]"
    http GET /budgets/6602/ledger
    json_is '.payments | length' "$3"
}

@test "both nodes pay in turn, with one sequence of tokens and one ledger" {
    old_acquires 'granted 1'
    old_reads 'ok 500' 1
    old_writes 'ok 400' 500
    old_releases 1
    claim fenced 6602 100
    answered 200 approved '"balance":300'
    old_pays_atomically 'ok 200'
    claim batched 6602 100
    answered 200 approved '"balance":100'
    token=$(next_token)
    old_acquires "granted $token"
    old_reads 'ok 100' "$token"
    old_writes 'ok 0' 100
    old_releases 1
    claim atomic 6602 100
    answered 422 insufficient
    totals_are 0 500 5
}

@test "today's claim waits for the released holder, and is woken by its release" {
    old_acquires 'granted 1'
    begin_claim new fenced 6602 100
    eventually redis_says "$CHANNEL 1" pubsub numsub "$CHANNEL"
    old_renews 1
    old_reads 'ok 500' 1
    old_writes 'ok 400' 500
    old_releases 1
    await_claim new
    answered 200 approved '"balance":300'
}

@test "the released node cannot take, renew or release today's lock, and hears its release" {
    for variant in watchdog fenced batched; do
        in_background "$SCRATCH/$variant" redis-cli -s "$REDIS_SOCKET" subscribe "$CHANNEL"
        eventually grep -q subscribe "$SCRATCH/$variant"
        park_claim write "$variant" "$variant" 6602 100
        old_acquires 'taken *'
        old_renews 0
        old_releases 0
        finish_claim "$variant"
        answered 200 approved
        eventually grep -qx message "$SCRATCH/$variant"
    done
}

@test "the released lua lock does not delete today's" {
    park_claim write new lua 6602 100
    redis_says '' set lock:6602 "$OLD_OWNER" NX PX "$LEASE_MS"
    released_script 0 delete_if_mine 1 lock:6602 "$OLD_OWNER"
    redis_says 1 exists lock:6602
}

@test "a stale released holder can neither read nor write once today's holder has read" {
    balance=500 token=1
    for variant in fenced batched; do
        old_acquires "granted $token"
        old_reads "ok $balance" "$token"
        end_lease
        park_claim write "$variant" "$variant" 6602 100
        old_writes lock_lost "$balance"
        old_reads lock_lost "$token"
        finish_claim "$variant"
        answered 200 approved
        balance=$((balance - 100)) token=$(next_token)
    done
    totals_are 300 200 2
}

@test "today's stale holder cannot write once the released holder has read" {
    balance=500
    for variant in fenced batched; do
        park_claim write "$variant" "$variant" 6602 100
        end_lease
        token=$(next_token)
        old_acquires "granted $token"
        old_reads "ok $balance" "$token"
        finish_claim "$variant"
        answered 409 lock_lost
        old_writes "ok $((balance - 100))" "$balance"
        old_releases 1
        balance=$((balance - 100))
    done
    totals_are 300 200 2
}

@test "neither node's fenced write undoes the other's atomic payment, or today's PUT" {
    park_claim write new fenced 6602 100
    old_pays_atomically 'ok 400'
    finish_claim new
    answered 409 lock_lost

    token=$(next_token)
    old_acquires "granted $token"
    old_reads 'ok 400' "$token"
    claim atomic 6602 100
    old_writes lock_lost 400
    totals_are 300 200 2

    old_reads 'ok 300' "$token"
    put_budget 6602 50
    old_writes lock_lost 300
}

@test "an optimistic claim and the released node never undo each other's payments" {
    park_claim write new optimistic 6602 100
    old_pays_atomically 'ok 400'
    old_acquires 'granted 1'
    old_reads 'ok 400' 1
    finish_claim new
    answered 200 approved '"balance":300'
    old_writes lock_lost 400

    park_claim write newer optimistic 6602 100
    old_reads 'ok 300' 1
    old_writes 'ok 200' 300
    finish_claim newer
    totals_are 100 400 4
}

@test "a retry that reaches the other node is not paid again" {
    KEY=paid-by-old old_pays_atomically 'ok 400'
    balance=400
    for variant in fenced batched optimistic atomic; do
        claim "$variant" 6602 100 --header 'Idempotency-Key: paid-by-old'
        json_is '[.id, .balance, .node]' '["old-2",400,"old-node"]'

        claim "$variant" 6602 100 --header "Idempotency-Key: $variant"
        balance=$((balance - 100))
        replay="replayed 100 $(jq --raw-output .id <<<"$BODY") $balance $variant ${NODE#http://}"
        KEY=$variant old_reads "$replay" 99
        KEY=$variant old_writes "$replay" "$balance"
        KEY=$variant old_pays_atomically "$replay"
    done
    totals_are 0 500 5
}

@test "a released holder and dlock keep each other out" {
    export DLOCK_REDIS=$REDIS_URL
    old_acquires 'granted *'
    run "$BIN/dlock" run lock:6602 -- true
    same "$status" 75
    contains "$output" "is held by $OLD_OWNER, for "
    old_releases 1

    mkfifo "$SCRATCH/go"
    in_background "$SCRATCH/job.log" "$BIN/dlock" run lock:6602 -- cat "$SCRATCH/go"
    eventually redis_says 1 exists lock:6602
    old_acquires 'taken *'
    old_releases 0
    echo >"$SCRATCH/go"
    await_process "$PID"
}
