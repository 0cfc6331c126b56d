#!/usr/bin/env bats
# On a Cluster, Redisson announces a release with SPUBLISH, which a plain subscriber never hears.
load ../helpers
load peers

setup_file() {
    open_harness
    start_tcp_redis --cluster-enabled yes --cluster-announce-ip 127.0.0.1
    redis cluster addslotsrange 0 16383
    eventually cluster_is_up "$PORT"
    start_java_holder redisson-cluster "$REDIS_URL" lock:7310
    REDIS_URL=${REDIS_URL/redis:/redis+cluster:}
}

@test "Cluster: Redisson's release wakes our waiter" {
    start_patient_node
    holder try held
    begin_claim ours watchdog 7310 45
    await_sleeper shardnumsub
    redis_says 900 get 7310
    holder unlock released
    calls_reach spublish 1
    await_claim ours
    answered 200 approved '"balance":855'
}

@test "Cluster: our release wakes Redisson's waiter" {
    start_patient_node
    park_claim write ours watchdog 7310 45
    holder try busy
    redis config resetstat
    tell_holder lock
    await_sleeper shardnumsub
    finish_claim ours
    answered 200 approved
    holder_answers held
    holder unlock released
}
