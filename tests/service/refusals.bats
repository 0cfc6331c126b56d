#!/usr/bin/env bats
# Redis refuses a command in the middle of a write: the money stays exact, and the answer is true.
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers

# One for each way to write.
WRITERS=(none fenced batched optimistic atomic put)
LAST_ID=18446744073709551615

setup() {
    open_harness
    start_redis
    allow
    start_node --redis "unix://app:p@$REDIS_SOCKET" --lab
    put_budget 7310 900
    claim atomic 7310 100
}

# allow [RULE...]: everything, as changed by the rules.
allow() { redis_says OK acl setuser app on '>p' resetkeys '~*' allchannels +@all "$@"; }

# write WRITER KEY
write() {
    case $1 in
    put) http PUT /budgets/7310 --data '{"jine": 700}' --header "Idempotency-Key: $2" ;;
    none) claim none 7310 1 ;;
    *) claim "$1" 7310 1 --header "Idempotency-Key: $2" ;;
    esac
}

# The balance, `granted`, `paid`, and the number of payments, grants and records.
money() {
    redis eval "
        local function read(...)
            local reply = redis.pcall(...)
            return type(reply) == 'table' and 'wrong-type' or tostring(reply)
        end
        return table.concat({read('GET', '7310'), read('HGET', 'budget:{7310}', 'granted'),
            read('HGET', 'budget:{7310}', 'paid'), read('XLEN', 'ledger:{7310}'),
            read('XLEN', 'grants:{7310}'), #redis.call('KEYS', '*}:*')}, ' ')" 0
}

# money_after WRITER MONEY_BEFORE
money_after() {
    local balance granted paid payments grants records
    read -r balance granted paid payments grants records <<<"$2"
    [[ $1 == none ]] || ((++records))
    if [[ $1 == put ]]; then
        echo "700 700 0 $payments $((grants + 1)) $records"
    else
        echo "$((balance - 1)) $granted $((paid + 1)) $((payments + 1)) $grants $records"
    fi
}

# all_or_nothing WRITER KEY STATUS PART: it writes everything, or nothing with this answer.
all_or_nothing() {
    write "$1" "$2"
    local before=$MONEY
    MONEY=$(money)
    if [[ $STATUS == 200 ]]; then
        same "$1 $2: $MONEY" "$1 $2: $(money_after "$1" "$before")"
    else
        same "$1 $2: $STATUS $MONEY" "$1 $2: $3 $before"
        contains "${BODY,,}" "${4,,}"
        REFUSED+=("$1")
    fi
}

# refuses 'WRITER...' STATUS PART: these are refused, and the others write.
refuses() {
    local writer
    MONEY=$(money) REFUSED=()
    ((++ROUND))
    for writer in "${WRITERS[@]}"; do
        all_or_nothing "$writer" "$writer-$ROUND" "$2" "$3"
    done
    same "$3: ${REFUSED[*]}" "$3: $1"
}

@test "each command is refused in turn" {
    local -A needed_by=(
        [get]=${WRITERS[*]} [set]=${WRITERS[*]} [xadd]=${WRITERS[*]} [evalsha]=${WRITERS[*]}
        [hset]='fenced batched optimistic atomic put' [hmget]='fenced batched optimistic atomic put'
        [expire]='fenced batched optimistic atomic put' [time]='fenced batched' [exists]=batched
        [hincrby]=none [xrevrange]=put [multi]='' [exec]='')
    for command in "${!needed_by[@]}"; do
        allow "-$command"
        refuses "${needed_by[$command]}" 503 "$command"
    done
}

@test "a claim that was refused half-way is paid by its retry, once" {
    for variant in fenced batched optimistic atomic; do
        before=$(money)
        allow -expire
        write "$variant" "$variant"
        answered 503 unavailable 'nothing was changed' "EXPIRE claim:{7310}:$variant"
        allow
        write "$variant" "$variant"
        write "$variant" "$variant"
        answered 200 approved
        same "$(money)" "$(money_after "$variant" "$before")"
        between "$(redis ttl "claim:{7310}:$variant")" 86000 86400
    done
}

@test "each key is refused in turn" {
    local -A needed_by=(
        [7310]=${WRITERS[*]} [budget:]=${WRITERS[*]} [ledger:]=${WRITERS[*]}
        [claim:]='fenced batched optimistic atomic' [grants:]=put [grant:]=put)
    for key in "${!needed_by[@]}"; do
        rules=(resetkeys '~lock:*' '~redisson*')
        for other in "${!needed_by[@]}"; do
            [[ $other == "$key" ]] || rules+=("~$other*")
        done
        allow "${rules[@]}"
        refuses "${needed_by[$key]}" 503 "$key"
    done
}

@test "a key of the wrong type, or a total that is no number, is refused and named" {
    for key in 'budget:{7310}' 'ledger:{7310}'; do
        redis rename "$key" saved
        redis set "$key" text
        refuses "${WRITERS[*]}" 500 "$key"
        redis rename saved "$key"
    done
    redis mset 'grants:{7310}' text
    refuses put 500 'grants:{7310}'
    redis del 'grants:{7310}'
    for writer in "${WRITERS[@]}"; do
        redis mset "claim:{7310}:$writer-$((ROUND + 1))" text "grant:{7310}:put-$((ROUND + 1))" text
    done
    refuses 'fenced batched optimistic atomic put' 500 '{7310}:'
    redis hset 'budget:{7310}' paid plenty
    refuses 'none fenced batched optimistic atomic' 500 'budget:{7310}'
}

@test "a stream at its last id, and a full memory" {
    redis config set maxmemory 1
    refuses "${WRITERS[*]}" 503 OOM
    redis config set maxmemory 0
    redis xadd 'ledger:{7310}' "$LAST_ID-$LAST_ID" id last
    redis xadd 'grants:{7310}' "$LAST_ID-$LAST_ID" id last
    refuses "${WRITERS[*]}" 503 XADD
}

@test "a refusal that begins between the read and the write changes nothing" {
    before=$(money)
    for variant in watchdog fenced batched optimistic; do
        park_claim write "$variant" "$variant" 7310 1
        redis config set maxmemory 1
        finish_claim "$variant"
        answered 503 unavailable OOM
        redis config set maxmemory 0
    done
    same "$(money)" "$before"
}

@test "a batch that stops after its first entry is unknown, and the totals agree with the ledger" {
    park_claim acquire first batched 7310 10
    begin_claim second batched 7310 20 --header 'Idempotency-Key: k' --header 'Lab-Step: 1'
    eventually trace_is second blocked
    redis xadd 'ledger:{7310}' "$LAST_ID-18446744073709551614" id room-for-one
    finish_claim first
    answered 504 unknown XADD
    finish_claim second
    answered 504 unknown
    same "$(money)" '790 900 110 3 1 0'
}

@test "the documented ACL is enough for every variant and route" {
    local rules
    read -rd '' -a rules < <(sed -n '/^ACL SETUSER reimbursed/,/^```/p' "$ROOT/docs/operations.md" |
        sed '$d') || true
    redis_says OK "${rules[@]}"
    start_node --redis "unix://reimbursed:PASSWORD@$REDIS_SOCKET" --lab
    for variant in $(variant_names); do
        claim "$variant" 7310 1
        answered 200 approved
        claim "$variant" 404 1
        answered 404 no_budget
    done
    for writer in "${WRITERS[@]}" "${WRITERS[@]}"; do
        write "$writer" "$writer"
        answered 200
    done
    park_claim write holder fenced 7310 1
    begin_claim waiter fenced 7310 1
    channel='redisson_lock__channel:{lock:7310}'
    eventually redis_says "$channel 1" pubsub numsub "$channel"
    finish_claim holder
    await_claim waiter
    answered 200 approved
    for path in /budgets/7310{,/ledger,/grants} /readyz; do
        http GET "$path"
        answered 200
    done
    redis_says '' acl log
}
