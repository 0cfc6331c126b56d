#!/usr/bin/env bats
# Claims that meet each other. A lease "ends" when the test deletes its key.
load ../helpers

CHANNEL='redisson_lock__channel:{lock:7310}'

setup() {
    open_harness
    start_redis
    redis set 7310 900 >/dev/null
}

@test "a lock key of another type counts as taken" {
    start_node --wait-ms 20
    redis rpush lock:7310 stranger
    for variant in getset noexpiry setnx uuid lua watchdog fenced; do
        claim "$variant" 7310 45
        answered 429 busy
    done
    redis_says stranger lrange lock:7310 0 -1
    redis_says 900 get 7310
}

@test "none: two claims spend the same money, and the totals say so" {
    start_node --lab
    put_budget 7310 900
    park_claim write a none 7310 600
    claim none 7310 500
    finish_claim a
    answered 200 approved
    http GET /budgets/7310
    json_is '[.balance, .paid, .overspent, .lost]' '[300,1100,200,500]'
}

@test "local: keeps out its own process, for that account, and no other process" {
    start_node
    local other=$NODE
    start_node --lab --wait-ms 20
    park_claim write a local 7310 45
    claim local 7310 45
    answered 429 busy
    claim local 7311 45
    answered 404 no_budget
    NODE=$other claim local 7310 45
    answered 200 approved
}

@test "a late holder deletes the next holder's lock under setnx alone, and is still approved" {
    start_node --lab
    for pair in setnx: uuid:next lua:next watchdog:next; do
        park_claim release a "${pair%:*}" 7310 45
        redis set lock:7310 next
        finish_claim a
        answered 200 approved
        redis_says "${pair#*:}" get lock:7310
        redis del lock:7310
    done
}

@test "watchdog: the key is Redisson's hash, and its release wakes a waiter" {
    start_node --lab --lease-ms 600000 --wait-ms forever
    park_claim write a watchdog 7310 45
    [[ $(redis hgetall lock:7310 | xargs) =~ ^[0-9a-f-]{36}:[0-9]+\ 1$ ]]
    between "$(redis pttl lock:7310)" 500000 600000
    begin_claim b watchdog 7310 55
    eventually redis_says "$CHANNEL 1" pubsub numsub "$CHANNEL"
    finish_claim a
    await_claim b
    answered 200 approved '"balance":800'
    eventually redis_says "$CHANNEL 0" pubsub numsub "$CHANNEL"
}

@test "watchdog: a waiter gets a lock that expires unannounced" {
    start_node
    printf '%s\n' multi 'hset lock:7310 gone:1 1' 'pexpire lock:7310 150' exec | redis
    claim watchdog 7310 45
    answered 200 approved
}

lease_is_at_most() { between "$(redis pttl lock:7310)" 1 "$1"; }

@test "watchdog: the lease is renewed while the holder works" {
    start_node --lab --lease-ms 1800
    park_claim write a watchdog 7310 45
    redis persist lock:7310 # Only a renewal can give it a lease again.
    eventually lease_is_at_most 1800
}

@test "watchdog: with --no-renewal the lease runs out under the holder" {
    start_node --lab --lease-ms 150 --no-renewal
    park_claim write a watchdog 7310 45
    eventually redis_says 0 exists lock:7310
    http GET /lab/traces/a
    json_is '[.events[].phase]' '["acquire","read"]'
    finish_claim a
    answered 200 approved
}

@test "fenced: a stale holder cannot write once the next has read" {
    count_tokens 7310
    start_node --lab
    park_claim write a fenced 7310 600
    redis del lock:7310
    park_claim write b fenced 7310 500
    finish_claim a
    answered 409 lock_lost
    finish_claim b
    answered 200 approved '"balance":400'
    tokens_drawn 7310 2
}

@test "fenced: a stale holder cannot read after the next, nor spoil its write" {
    start_node --lab
    park_claim read a fenced 7310 600
    redis del lock:7310
    park_claim write b fenced 7310 500
    finish_claim a
    answered 409 lock_lost
    finish_claim b
    answered 200 approved '"balance":400'
}

@test "fenced: a PUT or an atomic claim in between is not undone" {
    start_node --lab
    park_claim write a fenced 7310 45
    put_budget 7310 70
    finish_claim a
    answered 409 lock_lost
    park_claim write b fenced 7310 45
    claim atomic 7310 10
    finish_claim b
    answered 409 lock_lost
    redis_says 60 get 7310
}

@test "a process's waiters get the lock in order, and only the first asks Redis" {
    start_node --lab
    put_budget 6602 100
    park_claim write holder fenced 6602 1
    park_claim acquire b fenced 6602 2
    step b
    for name in c d; do
        begin_claim "$name" fenced 6602 3 --header 'Lab-Step: 1'
        eventually trace_is "$name" blocked
        json_is .next.step 'look at the line'
    done
    finish_claim holder
    step d
    json_is '[.state, .events[-1].reply]' '["blocked","not yet"]'
    for expected in b:97 c:94 d:91; do
        finish_claim "${expected%:*}"
        answered 200 approved "\"balance\":${expected#*:}"
    done
}

@test "when Redis fails the first waiter, those behind it ask at once" {
    start_node --lab
    put_budget 6602 100
    redis set lock:6602 taken
    park_claim acquire b fenced 6602 1
    step b
    for name in c d; do
        begin_claim "$name" fenced 6602 1 --header 'Lab-Step: 1'
        eventually trace_is "$name" blocked
    done
    kill_process "$REDIS_PID"
    for name in b d c; do
        finish_claim "$name"
        answered 503 unavailable
    done
}

@test "a process that has just had the lock lets another waiting process go first, once" {
    count_tokens 7310
    start_node --lab
    redis hset lock:7310 other 1
    park_claim acquire b fenced 7310 1
    step b
    begin_claim c fenced 7310 1 --header 'Lab-Step: 1'
    eventually trace_is c blocked
    in_background "$SCRATCH/listener" redis-cli -s "$REDIS_SOCKET" subscribe "$CHANNEL"
    redis del lock:7310
    step b
    step c
    step c
    contains "$BODY" '"reply":"taken'
    eventually redis_says "$CHANNEL 2" pubsub numsub "$CHANNEL"
    step c
    finish_claim b
    step c
    json_is '.events[-1].step' 'let another process go first'
    redis_says 0 exists lock:7310
    step c
    json_is '.events[-1].reply' "granted $((TOKEN_BASE + 2))"
}
