#!/usr/bin/env bats
# Verdicts, findings and explanations. The service has the broken locks of locks/ built in.
# shellcheck disable=SC2034,SC2153 # The helpers read BIN, and set COPY and STATUS.
load ../helpers
load lab

setup_file() {
    SCRATCH=$BATS_FILE_TMPDIR copy_source
    cp "$BATS_TEST_DIRNAME"/locks/*.c "$COPY/lock/kinds"
    sed -i "/{\"getset\",/r $BATS_TEST_DIRNAME/locks/rows.txt" "$COPY/service/variants.c"
    "$COPY/scripts/build" "${BUILD:-build}/reimbursed"
    export BIN_WITH_LOCKS=$COPY/${BUILD:-build}
}

setup() {
    open_harness
    BIN=$BIN_WITH_LOCKS
}

# play VARIANT 'LINE; LINE...'
play() {
    tr ';' '\n' <<<"$2" >"$SCRATCH/schedule.txt"
    lab_succeeds scenario "$SCRATCH/schedule.txt" --variant "$1" --json
}

says() { contains "$(jq -r '(.timeline // .).why' <<<"$BODY")" "$1"; }
reasons_are() { json_is '[(.timeline // .).reasons[].name] | join(" ")' "$1"; }

@test "a payment counts even if its node is killed before it answers" {
    play setnx 'run A to write; expire A; run B; step A; kill A'
    json_is '[.verdict, .findings, .paid, .approved]' '["overspent",["paid-unanswered"],200,100]'
    says 'Money moved at step 9, and the client was not told'
}

@test "a lost update within the budget is lost, not held" {
    play none 'budget 200; run A to write; run B; run A'
    json_is '[.verdict, .paid, .balance]' '["lost",200,100]'
    says '200 was paid, but the balance fell by only 100'
}

@test "the search tries each budget, and so breaks a lock that deletes what it did not get" {
    lab_succeeds explore --variant careless --requests 3 --expiries 0 --json
    json_is '[.verdict, .findings, .timeline.granted]' '["overspent",["foreign-release"],100]'
}

@test "a request that deletes a lock without having held it is said to" {
    play careless 'run A to write; run B; run C; run A'
    json_is '[.verdict, .findings]' '["overspent",["foreign-release"]]'
    says "B deleted a lock that it never held: A's, at step 4"
    json_is '.advice[0].name' mend_release_if_acquired
}

@test "a lock whose owner is the process has two holders on one node" {
    lab_succeeds scenario race-one-node --variant per-process --json
    json_is '.findings[0]' two-holders
    says 'They run in one process'
    json_is '.why | contains("kept out")' false
    lab_succeeds explore --variant per-process --expiries 0 --one-node --json
    json_is .verdict overspent
    lab_succeeds explore --variant per-process --expiries 0 --json
    json_is .verdict held
}

@test "a kill between SETNX and PEXPIRE leaves the lock stuck" {
    lab explore --variant late-lease --kills 1 --check --json
    same "$STATUS" 1
    json_is '[.verdict, .schedule[:2]]' '["stuck",["step A","kill A"]]'
    says "A created the lock's key at step 1 without a lease, and was killed at step 2"
    lab_succeeds explore --variant lua --kills 1 --expiries 0 --check
}

@test "a holder that is killed with no lease is said to be killed" {
    play noexpiry 'run A to write; kill A; run B'
    reasons_are 'killed_without_lease stuck'
    says 'A was killed at step 3'
}

@test "a renewal's row shows the state at that moment" {
    lab_succeeds scenario slow --variant watchdog --json
    json_is '[.events[] | select(.kind == "renewal" and .request == "A") | .holders] | unique' '[["A"]]'
    # shellcheck disable=SC2016 # The variables are jq's.
    json_is '.events as $all | [$all | keys[] | select($all[.].kind == "renewal")
        | $all[. - 1:. + 1] | map([.balance, .paid]) | .[0] == .[1]] | unique' '[true]'
    says "A's lease was renewed while it stalled"
}

@test "a fence is credited for the read that it refused" {
    play fenced 'step A; expire A; step B; step B; step A'
    json_is .verdict held
    says "A's read at step 5 was refused"
    json_is '.why | contains("late release")' false
}

@test "a schedule that held says why, and what went wrong on the way" {
    lab_succeeds matrix --variant atomic --scenario race,crash,late-delete --json
    json_is '[.cells[] | any(.reasons[]; .name == "one_step_debit")]' '[true,true,true]'
    play uuid 'budget 200; run A to last-release; expire A; run B to write; run A; run B'
    json_is '[.verdict, .findings]' '["held",["foreign-release"]]'
    says "and so deleted B's lock"
    says "Nobody else was paid between any request's read and its write"
}

@test "a move that does nothing says so" {
    play lua 'step A; expire B; run A; step A'
    json_is '[.events[] | select(.kind == "note").text]' \
        '["expire B did nothing: B has no lease","step A did nothing: A has ended"]'
}

@test "a lock that outlasts every answer is a leak" {
    lab explore --variant leaky --check --json
    same "$STATUS" 1
    json_is '[.verdict, .findings]' '["held",["leaked-lock"]]'
    says 'without releasing the lock that it took at step 1'
}

@test "load --check fails on a lock that keeps everyone out" {
    start_redis
    start_node --variant leaky --lease-ms 600000
    lab load --url "$NODE" --clients 1 --check
    same "$STATUS" 1
    contains "$BODY" STUCK
}

@test "the fenced debit holds with no lock at all" {
    lab_succeeds matrix --variant fence-only --json
    json_is '[.cells[].verdict] | [length, unique]' '[8,["held"]]'
    lab_succeeds explore --variant fence-only --requests 3 --kills 1 --json
    json_is '[.verdict, .complete]' '["held",true]'
}

@test "an optimistic claim is explained by its conflict" {
    lab_succeeds scenario race --variant optimistic --json
    json_is '[.reasons[].name]' '["write_conflicted","saw_too_little","within_budget"]'
    same "$(jq -r -f "$BATS_TEST_DIRNAME/audit.jq" <<<"$BODY")" ''
}

@test "a row with a mistyped lock says so" {
    lab_succeeds scenario race --variant mistyped --json
    json_is '[.verdict, (.why | test("zookeeper"; "i"))]' '["skipped",false]'
    says 'names the lock "setxn", which no file in lock/kinds/ defines'
    lab_refuses 'names the lock "setxn"' explore --variant mistyped
}

# For a longer run, set JUDGE_SEED and JUDGE_ROUNDS.
@test "in random schedules the verdict follows the money, and the explanation is true and whole" {
    printf '%s\n' none getset noexpiry setnx uuid watchdog fenced atomic careless late-lease leaky |
        awk -v seed="${JUDGE_SEED:-1}" -v rounds="${JUDGE_ROUNDS:-6}" \
            -f "$BATS_TEST_DIRNAME/random_schedules.awk" >"$SCRATCH/schedules"
    start_ui
    while read -r schedule; do
        http POST /api/stage --data "$schedule"
        answered 200
        echo "${BODY%\}}, \"schedule\": $schedule}"
    done <"$SCRATCH/schedules" >"$SCRATCH/timelines"
    same "$(jq -r -f "$BATS_TEST_DIRNAME/audit.jq" "$SCRATCH/timelines")" ''
    # The schedules are of use only if they reach each kind of result.
    BODY=$(jq -s '[.[] | .verdict, .findings[]] | unique' "$SCRATCH/timelines")
    json_is 'join(" ")' 'foreign-release held leaked-lock lost overspent paid-unanswered stuck two-holders'
}
