#!/usr/bin/env bats
load ../helpers
load lab

@test "ZooKeeper's rows of the matrix equal the expected table" {
    needs_zookeeper
    matrix_is_as_expected '^zookeeper'
}

@test "a frozen holder overspends zookeeper, and not zookeeper-fenced" {
    needs_zookeeper
    lab_succeeds demo --variant zookeeper,zookeeper-fenced --condition frozen --json
    json_is '[.runs[].verdict]' '["overspent","held"]'
    lab_succeeds explore --variant zookeeper --json
    json_is '[.verdict, .timeline.verdict]' '["overspent","overspent"]'
}

@test "an ensemble remembers its lock through the restarts that break Redlock" {
    needs_zookeeper
    lab_succeeds scenario redlock-restart --variant zookeeper --json
    json_is '[.verdict, .paid, .findings]' '["held",100,[]]'
    json_is '[.events[] | select(.kind == "answer").text]' '["approved","insufficient"]'
    printf '%s\n' 'down 1' 'down 2' 'run A' >"$SCRATCH/mine.txt"
    lab_succeeds scenario "$SCRATCH/mine.txt" --variant zookeeper --json
    json_is .verdict skipped
    contains "$BODY" 'stops most of the servers'
}
