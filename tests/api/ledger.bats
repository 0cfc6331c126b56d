#!/usr/bin/env bats
# shellcheck disable=SC2153 # The helpers set BODY and STATUS.
load ../helpers
load ../stores

setup() {
    open_harness
    start_store
    start_node
}

@test "pages list every payment once, oldest first, across periods and variants" {
    local variant ids='' listed='' next=''
    put_budget 6602 1000
    for variant in none lua fenced atomic none; do
        claim "$variant" 6602 100
        ids+=$(jq -r .id <<<"$BODY")$'\n'
        put_budget 6602 1000
    done
    claim atomic 6602 5000
    until [[ $next == null ]]; do
        http GET "/budgets/6602/ledger?limit=2&after=$next"
        listed+=$(jq -r '.payments[].id' <<<"$BODY")$'\n'
        next=$(jq -r .next <<<"$BODY")
    done
    same "$listed" "$ids"
    http GET '/budgets/6602/ledger?limit=5'
    json_is '[.next, (.payments | length)]' '[null,5]'
}

@test "a payment has the approval's fields, its key and its time" {
    put_budget %E5%B7%AE%E6%97%85 999999999999
    claim atomic 差旅 1 --header 'Idempotency-Key: 单据}:1'
    local approval=$BODY fields='{id, jine, balance, variant, node}'
    http GET /budgets/%E5%B7%AE%E6%97%85/ledger
    json_is ".payments[0] | $fields" "$(jq -c "$fields" <<<"$approval")"
    json_is '[.kmcode, .payments[0].idempotency_key]' '["差旅","单据}:1"]'
    json_is '.payments[0] | (.time | sub("\\.[0-9]{3}Z"; "Z") | fromdate) == (.cursor[:10] | tonumber)' true
}

@test "an empty ledger is a list, and an unknown account or a bad page is refused" {
    http GET /budgets/6602/ledger
    answered 404 no_budget
    put_budget 6602 1
    http GET /budgets/6602/ledger
    json_is . '{"kmcode":"6602","payments":[],"next":null}'
    for query in limit=0 limit=1001 limit=ten after=5 after=-1 after=1-x after=99999999999999999999999999-0; do
        http GET "/budgets/6602/ledger?$query"
        answered 400 invalid "${query%=*} must be"
    done
}
