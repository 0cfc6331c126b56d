#!/usr/bin/env bats
# Who overspends with the budget or the lock in PostgreSQL.
load ../helpers
load lab

@test "the variants keep their verdicts with the budget in PostgreSQL" {
    needs_postgres
    needs_zookeeper
    matrix_is_as_expected ' (race|crash|slow|frozen) ' --store postgres --scenario race,crash,slow,frozen
}

@test "the advisory lock has ZooKeeper's verdicts with the budget in Redis" {
    needs_postgres
    matrix_is_as_expected '^postgres'
}

@test "row-lock holds in every scenario, and a failover concerns only a lock in Redis" {
    needs_postgres
    lab_succeeds matrix --store postgres --variant row-lock --json
    json_is '[.cells[] | select(.verdict != "held") | [.scenario, .verdict]]' '[["failover","skipped"]]'
    json_is '.cells[-1].scenario' late-commit
    lab_succeeds matrix --store postgres --variant lua,fenced --scenario failover,lost-write,lost-reply-key --json
    json_is '[.cells[] | [.verdict, .findings]] | map(flatten | join(" "))' \
        '["overspent","skipped","skipped","held","skipped","held"]'
}

@test "under load, row-lock and optimistic spend the budget to the end, and no further" {
    needs_postgres
    lab_succeeds demo --store postgres --variant row-lock,optimistic --clients 16 --json
    json_is '[.runs[] | [.verdict, .paid, .balance]] | [length, unique]' '[8,[["held",5000,0]]]'
}

@test "the search overspends early-unlock with no expiry, and not row-lock with one" {
    needs_postgres
    lab_succeeds explore --store postgres --variant early-unlock --expiries 0 --json
    json_is '[.verdict, .timeline.reasons[1].name]' '["overspent","released_before_commit"]'
    lab_succeeds explore --store postgres --variant row-lock --json
    json_is '[.verdict, .complete, .findings]' '["held",true,[]]'
}
