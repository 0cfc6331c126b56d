# For the suites that share locks with other libraries. A file's Redis and its peer start once, in
# setup_file, because a JVM is slow to start; each test has a harness of its own for the nodes.
# shellcheck disable=SC2034 # The suites read these variables.

load ../tcp_servers

PEERS=$ROOT/tests/peers
CHANNEL='redisson_lock__channel:{lock:7310}'

teardown_file() { close_harness; }

setup() {
    open_harness
    redis flushall >/dev/null
    redis set 7310 900 >/dev/null
    redis config resetstat >/dev/null
}

# calls_reach COMMAND COUNT: Redis has run it so often in this test, scripts included.
calls_reach() {
    [[ $(redis info commandstats) =~ cmdstat_$1:calls=([0-9]+) ]] && ((BASH_REMATCH[1] >= $2))
}

# await_sleeper numsub|shardnumsub: a waiter tries, subscribes and tries again, and each failed try
# asks for the PTTL. After that it sleeps for the rest of the lease, unless a message comes.
await_sleeper() {
    eventually redis_says "$CHANNEL 1" pubsub "$1" "$CHANNEL"
    eventually calls_reach pttl 2
}

# start_patient_node [FLAG...]: its leases outlast any test, and so would its waits.
start_patient_node() { start_node --lab --lease-ms "$HOUR_MS" --wait-ms forever "$@"; }

## The holder: a peer that takes and releases one lock when it is told to.

# start_holder COMMAND...
start_holder() {
    export HOLDER=$SCRATCH/holder
    mkfifo "$HOLDER.orders"
    starts "$HOLDER.answers" '^ready$' run_holder "$@"
}

# The pipe is opened for writing too, so that the holder sees no end of file between commands.
run_holder() { exec "$@" <>"$HOLDER.orders" 2>"$HOLDER.errors"; }

# start_java_holder KIND ADDRESS NAME
start_java_holder() { start_holder "${JAVA[@]}" -cp "$PEERS/java/target/peers.jar" peers.Holder "$@"; }

# tell_holder try|lock|unlock
tell_holder() {
    ANSWERS_BEFORE=$(wc -l <"$HOLDER.answers")
    echo "$1" 1<>"$HOLDER.orders"
}

holder_has_answered() {
    ANSWER=$(tail -n "+$((ANSWERS_BEFORE + 1))" "$HOLDER.answers")
    [[ -n $ANSWER ]] || fail "$(<"$HOLDER.errors")"
}

# holder_answers WORD: leaves what follows the word in $TOKEN.
holder_answers() {
    local word
    eventually holder_has_answered || return
    read -r word TOKEN <<<"$ANSWER"
    same "$word" "$1"
}

# holder ORDER WORD
holder() { tell_holder "$1" && holder_answers "$2"; }
