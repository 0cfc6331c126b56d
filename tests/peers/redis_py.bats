#!/usr/bin/env bats
# redis-py's Lock and our lua lock, on one name.
load ../helpers
load peers

setup_file() {
    open_harness
    start_tcp_redis
    start_holder env PYTHONPATH="$PEERS/python/target" \
        python3 "$PEERS/python/holder.py" "$REDIS_URL" lock:7310
}

@test "redis-py's Lock keeps lua out until it is released" {
    start_node --wait-ms 50
    holder try held
    claim lua 7310 45
    answered 429 busy
    holder unlock released
    claim lua 7310 45
    answered 200 approved '"balance":855'
}

@test "lua keeps redis-py's Lock out until it is released" {
    start_patient_node
    park_claim write ours lua 7310 45
    holder try busy
    tell_holder lock
    finish_claim ours
    answered 200 approved
    holder_answers held
    holder unlock released
}

@test "after its lease has ended, neither releases the other's lock" {
    start_patient_node
    park_claim release late lua 7310 45
    redis del lock:7310
    holder try held
    finish_claim late
    holder unlock released

    holder try held
    redis del lock:7310
    park_claim write next lua 7310 45
    holder unlock lost
    redis_says 1 exists lock:7310
    finish_claim next
}
