# Runs a build and prints the names that its users can depend on, one a line. The same code made
# cc9c0fb/names.txt from the release, so the two lists can be compared.
# shellcheck disable=SC2153 # The helpers set BIN, BODY and STATUS.

# Needs start_redis.
print_names() {
    print_flags
    print_variables
    print_scenario_words
    start_node --lab --wait-ms 0
    print_routes
    print_trace_routes
    print_metrics
    print_lab_json
    print_admin_token
}

flags_in_help() { "$BIN/$1" "${@:2}" --help | sed -nE 's/^ +(--[a-z-]+).*/\1/p'; }

print_flags() {
    local command
    flags_in_help reimbursed | sed 's/^/flag reimbursed /'
    "$BIN/reimbursed" --version >/dev/null
    echo 'flag reimbursed --version'
    for command in demo up load scenario matrix explore ui; do
        flags_in_help overspend "$command" | sed "s/^/flag overspend $command /"
    done
}

# A variable counts if the node reads it: given a value that no flag takes, the node refuses to start.
print_variables() {
    local flag variable status
    for flag in $(flags_in_help reimbursed | grep -vx -- --help); do
        variable=REIMBURSED_$(tr a-z- A-Z_ <<<"${flag#--}")
        status=0
        REIMBURSED_LISTEN=127.0.0.1:0 REIMBURSED_REDIS=$REDIS_URL timeout "$TIMEOUT_SECONDS" \
            env "$variable=?:?" "$BIN/reimbursed" 2>/dev/null || status=$?
        ((status != 2)) || echo "variable $variable"
    done
}

print_admin_token() {
    REIMBURSED_ADMIN_TOKEN=secret start_node
    print_reply 'PUT /budgets/6602 without REIMBURSED_ADMIN_TOKEN' PUT /budgets/6602 --data '{"jine": 1}'
    print_reply 'PUT /budgets/6602 with REIMBURSED_ADMIN_TOKEN' PUT /budgets/6602 --data '{"jine": 1}' \
        --header 'Authorization: Bearer secret'
}

# The lab reads a whole file before it plays, and names the first line that is wrong. So a scenario
# is understood if the only complaint is about a wrong line that is added at its end.
print_scenario_words() {
    local name lines
    for name in race-one-node race crash slow frozen late-release late-delete failover lost-reply \
        lost-reply-key redlock-restart lost-write lost-write-confirmed; do
        lab_succeeds scenario "$name" --print
        echo "scenario $name"
    done
    for lines in 'about a test' 'budget 200' 'jine 50' one-node lost-reply idempotency-key \
        'min-replicas 1' 'step A' 'run C' 'run A to '{read,write,release,last-release} \
        'alternate A B' 'freeze A;thaw A' 'kill A' 'outlast A' 'outlast A 3' 'expire A' \
        'cut;failover' 'down 3' 'restart 2'; do
        tr ';' '\n' <<<"$lines;nonsense" >"$SCRATCH/words.txt"
        lab_refuses nonsense scenario "$SCRATCH/words.txt" --variant none
        echo "words $lines"
    done
}

# print_keys LABEL: the path of each key in $BODY, and the type of its value.
print_keys() {
    jq --raw-output --arg source "$1" '. as $body | paths as $path
        | ($path | map(if type == "number" then "[]" else ".\(.)" end) | join("")) as $key
        | "json \($source): \($key) \($body | getpath($path) | type)"' <<<"$BODY"
}

# print_reply LABEL METHOD PATH [CURL_ARGUMENT...]
print_reply() {
    http "${@:2}"
    [[ $BODY =~ \"code\":\"([a-z_]+)\" ]] || true
    echo "route $1: $STATUS${BASH_REMATCH[1]:+ ${BASH_REMATCH[1]}}"
    [[ $(header Content-Type) != *json* ]] || print_keys "$1"
}

# print_route METHOD PATH [CURL_ARGUMENT...]
print_route() { print_reply "$1 $2" "$@"; }
# print_claim LABEL VARIANT KMCODE JINE [CURL_ARGUMENT...]
print_claim() { print_reply "$1" POST /reimbursement --data "$(claim_body "${@:2:3}")" "${@:5}"; }

print_routes() {
    local path key=(--header 'Idempotency-Key: k')
    print_route PUT /budgets/6602 --data '{"jine": 5000}'
    print_claim 'a claim with a key' fenced 6602 1 "${key[@]}"
    print_claim 'a repeated claim' fenced 6602 1 "${key[@]}"
    echo "header Idempotent-Replayed: $(header Idempotent-Replayed)"
    for path in /reimbursement{,2,3,4,5,6,?variant=atomic}; do
        print_route POST "$path" --data '{"kmcode": "6602", "jine": 1}'
        echo "variant of $path: $(jq --raw-output .variant <<<"$BODY")"
    done
    print_claim 'a reused key' fenced 6602 2 "${key[@]}"
    print_claim 'a claim that is too large' fenced 6602 9000
    print_claim 'a claim without a budget' fenced 7310 1
    print_claim 'a claim of 0' fenced 6602 0
    redis set lock:taken 1 >/dev/null
    print_claim 'a claim whose lock is taken' getset taken 1
    for path in /budgets/6602{,'/ledger?limit=1&after=0-1'} /healthz /readyz /metrics /openapi.yaml /variants; do
        print_route GET "$path"
    done
    jq --raw-output '"variant \(.variants[].name)"' <<<"$BODY"
    eventually grep -q '"code":"approved"' "$NODE_LOG"
    BODY=$(grep -m 1 '"code":"approved"' "$NODE_LOG") print_keys 'a line of the log'
}

print_trace_routes() {
    park_claim read a lua 6602 1
    print_route GET /lab/traces/a
    print_route POST /lab/traces/a/step
    print_route POST /lab/traces/a/go
    await_claim a
    park_claim read b lua 6602 1
    print_route DELETE /lab/traces/b
}

# Each metric with its type, and each series with the names of its labels.
print_metrics() {
    http GET /metrics
    sed -E '/^(# HELP|$)/d; s/^# TYPE //; t named; s/="[^"]*"//g; s/ .*//; :named; s/^/metric /' <<<"$BODY"
}

print_lab_json() {
    local command argv
    for command in 'demo --variant none --condition normal --clients 4' \
        'scenario race --variant getset' 'matrix --variant getset --scenario race' \
        'explore --variant none' "load --clients 4 --url $NODE/reimbursement?variant=atomic"; do
        read -ra argv <<<"$command"
        lab_succeeds "${argv[@]}" --json
        print_keys "overspend ${argv[0]}"
    done
}
