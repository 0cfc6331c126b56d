#!/usr/bin/env bats
# Curator's InterProcessMutex and our zookeeper lock, on one path.
load ../helpers
load peers

setup_file() {
    open_harness
    start_redis
    start_zookeeper
    export REDIS_URL REDIS_SOCKET
    start_java_holder curator "$ZOOKEEPER" /locks/7310
}

# The "dump" command lists every ephemeral node: the holder's, and one for each waiter.
queue_has() {
    local nodes
    nodes=$(curl --disable --silent "telnet://$ZOOKEEPER" <<<dump | grep /locks/7310/) || true
    same "$(wc -w <<<"$nodes")" "$1"
}

@test "Curator's mutex keeps zookeeper out until it is released" {
    start_node --zookeeper "$ZOOKEEPER" --wait-ms 200
    holder lock held
    claim zookeeper 7310 45
    answered 429 busy

    start_patient_node --zookeeper "$ZOOKEEPER"
    eventually queue_has 1
    begin_claim ours zookeeper 7310 45
    eventually queue_has 2
    redis_says 900 get 7310
    holder unlock released
    await_claim ours
    answered 200 approved '"balance":855'
}

@test "zookeeper keeps Curator's mutex out until it is released" {
    start_patient_node --zookeeper "$ZOOKEEPER"
    park_claim write ours zookeeper 7310 45
    holder try busy
    tell_holder lock
    eventually queue_has 2
    finish_claim ours
    answered 200 approved
    holder_answers held
    holder unlock released
    eventually queue_has 0
}
