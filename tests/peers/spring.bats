#!/usr/bin/env bats
# The article's own stack, Spring Boot with Redisson, beside reimbursed on one Redis.
load ../helpers
load ../lab/lab
load peers

SERVICE=("${JAVA[@]}" -Djava.io.tmpdir="$BATS_RUN_TMPDIR" -jar "$PEERS/java/target/peers.jar")

setup_file() {
    open_harness
    start_tcp_redis
    starts "$SCRATCH/spring.log" 'listening on' \
        "${SERVICE[@]}" --redis="$REDIS_URL" --lease-ms="$HOUR_MS" --work-ms=2
    SPRING=$(sed -n 's/^listening on //p' "$SCRATCH/spring.log")
    export SPRING
}

# spring_claim ROUTE KMCODE JINE: prints the sentence.
spring_claim() {
    send --fail-with-body --write-out '' --json "{\"kmcode\": \"$2\", \"jine\": $3}" "$SPRING/$1"
}

# Sets a lock that no process holds, with a lease that outlasts the test.
plant_lock() { printf '%s\n' multi 'hset lock:7310 x:1 1' "pexpire lock:7310 $HOUR_MS" exec | redis; }

# send_claims NAME URL COUNT: claims of 2, four at a time. The URL's fragment sets the count.
send_claims() {
    in_background "$SCRATCH/$1" curl --disable --no-progress-meter --parallel --parallel-immediate \
        --parallel-max 4 --max-time "$TIMEOUT_SECONDS" --json '{"kmcode": "7310", "jine": 2}' \
        "$2/reimbursement6#[1-$3]"
}

# send_claims_to_both COUNT: to both services, starting together. Sets THEIRS and OURS to their ids.
send_claims_to_both() {
    plant_lock
    send_claims theirs "$SPRING" "$1"
    THEIRS=$PID
    send_claims ours "$NODE" "$1"
    OURS=$PID
    eventually redis_says "$CHANNEL 2" pubsub numsub "$CHANNEL"
    redis del lock:7310
    redis publish "$CHANNEL" 0
}

# turns_reach COUNT: the ledger has changed from one service to the other at least that often.
turns_reach() {
    (($(redis xrange 'ledger:{7310}' - + | sed -n '/^node$/{n;p}' | uniq | wc -l) > $1))
}

approvals_in() { grep -o 报销成功 "$SCRATCH/$1" | wc -l; }

@test "Spring: each route answers with the article's sentences" {
    NODE=$SPRING http GET /healthz
    answered 200
    for route in reimbursement reimbursement{2..6}; do
        same "$(spring_claim "$route" 7310 100)" 报销成功
        same "$(spring_claim "$route" 7310 901)" 7310的剩余费用不足901
        same "$(spring_claim "$route" 7311 100)" 没钱了
    done
    redis_says 300 get 7310
    redis_says 0 exists lock:7310

    redis set lock:7310 stranger
    for route in reimbursement{3..5}; do
        same "$(spring_claim "$route" 7310 100)" 当前报销人数较多，请稍后再试
    done
}

@test "Spring: routes 4 and 5 take their lease from --lease-ms" {
    start_monitor
    spring_claim reimbursement4 7310 1
    spring_claim reimbursement5 7310 1
    stop_monitor
    same "$(grep -c "^SET lock:7310 .*PX $HOUR_MS" <<<"$COMMANDS")" 2
}

@test "Spring: it does not start without being told its Redis" {
    run "${SERVICE[@]}"
    same "$status" 2
    contains "$output" --redis=
}

@test "Spring: its debit stores what ours does" {
    start_node
    redis set 7310 900
    claim none 7310 45
    redis set 7310 900
    spring_claim reimbursement 7310 45
    redis_says 855 get 7310
    redis_says 90 hget 'budget:{7310}' paid
    # An entry is 11 lines: its position, and five names with their values.
    entries=$(redis xrange 'ledger:{7310}' - + | xargs -n 11 | cut -d ' ' -f 2,4-10)
    same "$entries" "$(printf 'id jine 45 balance 855 variant none node\n%.0s' ours theirs)"
}

@test "Spring: our release wakes its waiter" {
    start_patient_node
    park_claim write ours watchdog 7310 45
    redis config resetstat
    in_background "$SCRATCH/theirs" spring_claim reimbursement6 7310 55
    theirs=$PID
    await_sleeper numsub
    finish_claim ours
    answered 200 approved '"balance":855'
    await_process "$theirs"
    redis_says 800 get 7310
}

# The planted lock is deleted without a message, so our waiter keeps sleeping while Spring takes
# the lock and releases it.
pay_behind_spring() {
    redis set 7310 900
    redis config resetstat
    plant_lock
    begin_claim ours watchdog 7310 45
    await_sleeper numsub
    redis del lock:7310
    same "$(spring_claim reimbursement6 7310 55)" 报销成功
    await_claim ours
}

@test "Spring: its release wakes our waiter" {
    start_patient_node
    # If it was slow to subscribe, ours tries once more, and may go first. That shows nothing.
    for _ in 1 2 3; do
        pay_behind_spring
        [[ $BODY == *'"balance":855'* ]] || break
    done
    answered 200 approved '"balance":800'
}

@test "Spring and reimbursed spend one hot budget together, to the last unit" {
    start_patient_node --work-ms 2 --replies article
    put_budget 7310 900
    send_claims_to_both 300
    await_process "$THEIRS"
    await_process "$OURS"

    same $(($(approvals_in theirs) + $(approvals_in ours))) 450
    http GET /budgets/7310
    json_is '[.balance, .paid, .overspent, .lost]' '[0,900,0,0]'
    http GET '/budgets/7310/ledger?limit=500'
    json_is '[.payments[].balance] == [range(898; -1; -2)]' true
    same "$(grep -o '"node":"java-' <<<"$BODY" | wc -l)" "$(approvals_in theirs)"
}

@test "Spring and reimbursed both get the lock while the other keeps asking for it" {
    start_patient_node --work-ms 2
    put_budget 7310 900000
    send_claims_to_both 100000
    eventually turns_reach 10
    kill_process "$THEIRS"
    kill_process "$OURS"
    eventually redis_says "$CHANNEL 0" pubsub numsub "$CHANNEL"
    eventually redis_says 0 exists lock:7310
    http GET /budgets/7310
    json_is .lost 0
}

@test "overspend load finds Spring's /reimbursement overspending, and not its /reimbursement6" {
    lab_succeeds load --url "$SPRING/reimbursement" --redis "$REDIS_URL" --json
    json_is '[.verdict, .overspent > 0, .unknown]' '["overspent",true,0]'

    start_node
    lab_succeeds load --url "$SPRING/reimbursement6" --url "$NODE/reimbursement6" \
        --redis "$REDIS_URL" --check --json
    json_is '[.verdict, .paid, .balance, .unknown]' '["held",5000,0,0]'
}
