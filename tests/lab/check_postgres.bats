#!/usr/bin/env bats
# `overspend check --store postgres`, on psql. tests/examples/ checks real drivers and more designs.
# shellcheck disable=SC2153 # The helpers set STATUS.
load ../helpers
load lab

CHECK=(check --store postgres --condition normal --requests 2 --json)

# psql_script LINE...: writes $SCRIPT, which runs those lines. They set `paid`.
psql_script() {
    SCRIPT=$SCRATCH/pay.sql
    printf '%s\n' "$@" '\if :paid' '\echo approved' '\endif' >"$SCRIPT"
}

@test "a transaction alone overspends, and its write of 0 over 0 counts at the COMMIT" {
    needs_postgres
    psql_script 'BEGIN;' "SELECT balance, balance >= 100 AS paid FROM budgets \\gset" '\if :paid' \
        'UPDATE budgets SET balance = :balance - 100;' '\endif' 'COMMIT;'
    lab "${CHECK[@]}" -- psql -Xq '{postgres}' -f "$SCRIPT"
    same "$STATUS" 1 || fail "$ERRORS"
    json_is '.conditions[0].verdict' overspent
    json_is '[.conditions[0].timeline.events[] | select(.mark == "wrong").text]' '["COMMIT"]'
}

@test "FOR UPDATE holds, on tables from --setup, and a waiting statement finishes by itself" {
    needs_postgres
    psql_script 'BEGIN;' \
        'SELECT cents, cents >= 100 AS paid FROM shop.accounts WHERE id = 7 FOR UPDATE \gset' \
        '\if :paid' 'UPDATE shop.accounts SET cents = :cents - 100 WHERE id = 7;' '\endif' 'COMMIT;'
    lab_succeeds "${CHECK[@]}" --setup "$BATS_TEST_DIRNAME/programs/shop.sql" \
        --balance 'SELECT cents FROM shop.accounts WHERE id = 7;' -- psql -Xq -f "$SCRIPT"
    json_is '.conditions[0] | [.verdict, .complete, .schedules > 1]' '["held",true,true]'
}

@test "what is meant for PostgreSQL is refused without --store postgres" {
    lab_refuses '--balance is SQL, and needs --store postgres' check --balance 'SELECT 1' -- true
    lab_refuses '{postgres} needs --store postgres' check -- psql '{postgres}'
}
