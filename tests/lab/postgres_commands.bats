#!/usr/bin/env bats
# The lab's private PostgreSQL: under `up` and `ui`, when the lab is stopped, and when it is missing.
load ../helpers
load lab

@test "up keeps the budget in PostgreSQL, and its psql lines work" {
    needs_postgres
    start_lab up --store postgres --port 0
    eventually grep -q Ctrl-C "$LAB_LOG"
    # shellcheck disable=SC2034 # http reads it.
    NODE=$(awk '$1 == "nodes" { print $2 }' "$LAB_LOG")
    http POST /reimbursement6 --data '{"kmcode": "6602", "jine": 100}'
    contains "$(grep '^  psql' "$LAB_LOG" | bash)" 4900
    http GET /budgets/6603
    json_is .balance 5000
}

@test "ui has PostgreSQL's variants, sources and scenarios, and can undo a wait" {
    needs_postgres
    start_ui 127.0.0.1 --store postgres
    http GET /api/catalog
    json_is '[.variants[].sources | length] | unique' '[3]'
    json_is '[.variants[].sources[1] | split("/")[1]] | unique' '["postgres"]'
    json_is '[.store, (.scenarios[] | select(.name == "late-commit").in_matrix)]' '["postgres",true]'
    local moves='"variant": "row-lock", "requests": 2, "moves": ["step B", "step B", "step A"'
    http POST /api/stage --data "{$moves, \"step A\"]}"
    json_is '[.actors[] | [.state, .can_step]]' '[["blocked",false],["parked",true]]'
    http POST /api/stage --data "{$moves], \"finish\": true}"
    json_is '[.verdict, .paid]' '["held",100]'
}

# The server's processes, and initdb's, work in the lab's folder.
server_pids() { find /proc/[0-9]*/cwd -maxdepth 0 -lname "$SCRATCH/overspend-*" 2>/dev/null | cut -d / -f 3; }

# Sets PIDS, and SHARED to the System V segments and the files in /dev/shm that they use.
server_has_shared_memory() {
    PIDS=$(server_pids)
    SHARED=$(for pid in $PIDS; do
        awk '$6 ~ /^\/SYSV/ { print $5 } $6 ~ /^\/dev\/shm/ { print $6 }' "/proc/$pid/maps" 2>/dev/null
    done)
    [[ -n $SHARED ]]
}

nothing_is_left() {
    for pid in $PIDS; do
        [[ ! -e /proc/$pid/exe ]] || fail "process $pid lives" || return
    done
    same "$({ ipcs -m | awk '{ print $2 }' && find /dev/shm; } | grep -Fx "$SHARED")" '' &&
        same "$(server_pids)$(find "$SCRATCH" -name 'overspend-*')" ''
}

@test "Ctrl-C and SIGKILL leave no process, folder or shared memory, even during initdb" {
    needs_postgres
    for signal in INT KILL; do
        for moment in initdb serving; do
            start_lab up --store postgres --port 0
            [[ $moment == initdb ]] || eventually grep -q Ctrl-C "$LAB_LOG"
            eventually server_has_shared_memory
            kill "-$signal" "$LAB_PID"
            await_process "$LAB_PID" || true
            eventually nothing_is_left
        done
    done
}

@test "a build without libpq says what to install" {
    copy_source
    POSTGRES=no build_copy
    lab_refuses 'run scripts/setup postgres' demo --store postgres
    lab_succeeds matrix --scenario race --variant lua,postgres --json
    json_is '[.cells[].verdict]' '["held","skipped"]'
    contains "$BODY" 'scripts/setup postgres'
}
