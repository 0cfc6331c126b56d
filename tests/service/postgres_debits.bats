#!/usr/bin/env bats
# The debits in SQL, beside each other and behind a locked row.
# shellcheck disable=SC2030,SC2031,SC2153 # The helpers set BODY, STATUS and NODE anew in each test.
load ../helpers
export STORE=postgres
load ../stores

setup() {
    open_harness
    start_redis
    start_postgres_store
    start_node --lab
    put_budget 6602 100
}

lock_the_row() { hold_in_sql "SELECT FROM budgets WHERE kmcode = '6602' FOR UPDATE"; }

@test "quotes, backslashes and SQL stay text in a kmcode and in a key" {
    local kmcode="a'); DROP TABLE ledger; --\\\"\$1" odd_key="\\N,'\"\$2{" path variant
    path=$(jq -rn --arg text "$kmcode" '$text | @uri')
    http PUT "/budgets/$path" --data '{"jine": 100}' --header "Idempotency-Key: $odd_key"
    answered 200
    for variant in postgres early-unlock; do
        post "$(jq -n --arg kmcode "$kmcode" --arg variant "$variant" '{$kmcode, $variant, jine: 1}')"
        answered 200 approved
    done
    for variant in {batched,fenced,row-lock,optimistic,atomic}{,}; do
        post "$(jq -n --arg kmcode "$kmcode" --arg variant "$variant" '{$kmcode, $variant, jine: 1}')" \
            --header "Idempotency-Key: $odd_key$variant"
        answered 200 approved
    done
    sql_says "$kmcode|93" "SELECT kmcode, balance FROM budgets WHERE kmcode <> '6602'"
    http GET "/budgets/$path/ledger"
    json_is '.payments[2].idempotency_key' "${odd_key}batched"
}

@test "waiters on one locked account leave the pool to the others, and are all paid later" {
    start_node --lab --postgres-connections 8 --wait-ms forever --postgres-timeout-ms 20000 \
        --max-waiters 11
    put_budget 6603 100
    lock_the_row
    for name in {atomic,row-lock,optimistic}-{1..4}; do
        begin_claim "$name" "${name%-*}" 6602 1
    done
    eventually grep -q '"code":"busy"' "$NODE_LOG" # The twelfth, so all the others are in flight.
    eventually waiting_sessions_are 2
    claim row-lock 6603 1
    answered 200 approved
    http GET /budgets/6602
    json_is .balance 100
    waiting_sessions_are 2
    end_sql_holder
    for name in {atomic,row-lock,optimistic}-{1..4}; do
        await_claim "$name"
    done
    balance_is 6602 89
}

# The later waiters move up in the row's queue, which starts their lock_timeout again.
@test "everyone behind a row that stays locked is busy, and a PUT changes nothing" {
    start_node --lab --wait-ms 1000 --postgres-timeout-ms 1000
    lock_the_row
    for variant in atomic row-lock fenced optimistic none; do
        begin_claim "$variant" "$variant" 6602 1
    done
    http PUT /budgets/6602 --data '{"jine": 5}'
    answered 503 unavailable 'nothing was changed'
    for variant in atomic row-lock fenced optimistic none; do
        await_claim "$variant"
        answered 429 busy
    done
    end_sql_holder
    balance_is 6602 100
    eventually sql_says 0 "SELECT count(*) FROM pg_stat_activity WHERE state LIKE 'idle in%'"
}

@test "a frozen row-lock holder delays the next claim, and is then rolled back" {
    local patient=$NODE
    start_node --lab --lease-ms 1500
    park_claim commit frozen row-lock 6602 100
    NODE=$patient begin_claim next row-lock 6602 100
    eventually grep -q 'idle-in-transaction timeout' "$SCRATCH/postgres.log"
    await_claim next
    answered 200 approved '"balance":0'
    finish_claim frozen
    answered 409 lock_lost
    sql_says '1|100' 'SELECT count(*), sum(jine) FROM ledger'
}

@test "early-unlock overspends when the next holder reads before the COMMIT" {
    park_claim commit first early-unlock 6602 100
    begin_claim second early-unlock 6602 100
    eventually waiting_sessions_are 1
    finish_claim first
    await_claim second
    answered 200 approved
    http GET /budgets/6602
    json_is '[.paid, .overspent]' '[200,100]'
}

@test "a write that read before another payment or a PUT never undoes it" {
    local slow other
    for slow in fenced batched optimistic; do
        for other in row-lock optimistic atomic PUT; do
            put_budget 6602 100
            park_claim write "$slow-$other" "$slow" 6602 100
            if [[ $other == PUT ]]; then put_budget 6602 40; else claim "$other" 6602 60; fi
            finish_claim "$slow-$other"
            if [[ $slow == optimistic ]]; then answered 422 insufficient; else answered 409 lock_lost; fi
            balance_is 6602 40
        done
    done
}

@test "the safe variants and PUTs, all at once, leave an unbroken chain of balances" {
    local variant clients=()
    for variant in fenced batched row-lock optimistic atomic; do
        in_background "$SCRATCH/$variant" curl --disable --silent --parallel --parallel-max 3 \
            --data "$(claim_body "$variant" 6602 1)" "$NODE/reimbursement#[1-40]"
        clients+=("$PID")
    done
    for jine in 90 80 70; do
        put_budget 6602 "$jine"
    done
    for client in "${clients[@]}"; do
        await_process "$client"
    done
    sql_says "$(cat "$SCRATCH"/{fenced,batched,row-lock,optimistic,atomic} | grep -o '"approved"' | wc -l)" \
        'SELECT count(*) FROM ledger'
    sql_says 0 'WITH events AS (
                    SELECT number, 0 AS place, balance + jine AS before, balance AS after FROM ledger
                    UNION ALL SELECT coalesce(ledger_number, 0), number, previous_balance, jine FROM grants
                    UNION ALL SELECT 1000000, 0, balance, NULL FROM budgets)
                SELECT count(*) FROM (SELECT before, lag(after) OVER (ORDER BY number, place) FROM events) AS pairs
                WHERE before <> lag'
}

@test "one batch pays new keys, replays old ones, and refuses what does not fit" {
    claim atomic 6602 10 --header 'Idempotency-Key: old'
    local old=$BODY name jine key
    park_claim acquire leader batched 6602 10
    while read -r name jine key; do
        begin_claim "$name" batched 6602 "$jine" --header 'Lab-Step: 1' \
            ${key:+--header "Idempotency-Key: $key"}
        eventually trace_is "$name" blocked
    done <<'END'
new 20 new
repeat 20 new
old 10 old
misuse 11 old
large 70 large
last 5
END
    finish_claim leader
    finish_claim new
    local new=$BODY
    finish_claim repeat
    same "$BODY" "$new"
    finish_claim old
    same "$BODY" "$old"
    finish_claim misuse
    answered 422 key_reused
    finish_claim large
    answered 422 insufficient
    finish_claim last
    answered 200 approved '"balance":55'
    sql_says $'10|80|\n20|60|new\n5|55|' \
        "SELECT jine, balance, key FROM ledger WHERE variant = 'batched' ORDER BY number"
    sql_says 1 "SELECT count(DISTINCT xmin::text) FROM ledger WHERE variant = 'batched'"
    sql_says $'new\nold' 'SELECT key FROM claim_keys ORDER BY key'
}
