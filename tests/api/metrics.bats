#!/usr/bin/env bats
load ../helpers

@test "promtool finds no fault in the metrics of a node that has served" {
    start_redis
    start_node --wait-ms 20
    put_budget 7310 900
    for variant in $(variant_names); do
        claim "$variant" 7310 45
        claim "$variant" 7310 901
    done
    claim fenced 7310 nothing
    http GET /metrics
    contains "$BODY" 'reimbursed_claims_total{variant="fenced",outcome="approved"} 1'
    contains "$BODY" 'reimbursed_lock_hold_seconds_count{variant="fenced"} 2'
    promtool check metrics <<<"$BODY"

    run promtool check metrics <<<"${BODY//claims_total/claims}"
    contains "$output" '"_total" suffix'
}
