#!/usr/bin/env bats
# What a class sees in MONITOR is what the articles wrote: no command more, and none fewer.
load ../helpers

DEBIT=('GET 7310' 'WRITE 7310 855') # The write is the script plain_write.
UUID='[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}'

setup() {
    open_harness
    start_redis
    start_node
    redis set warm-up 9 >/dev/null
    for variant in lua watchdog; do # After this, Redis knows their scripts by hash.
        claim "$variant" warm-up 1
    done
    redis set 7310 900 >/dev/null
}

# sends VARIANT COMMAND...
sends() {
    start_monitor
    claim "$1" 7310 45
    stop_monitor
    same "$(sed -E "s/$UUID(:[0-9]+)?/ME/; s/^EVALSHA [0-9a-f]+ 1/SCRIPT/
        s/^EVALSHA [0-9a-f]+ 3 ([^ ]+) budget:[^ ]+ ledger:[^ ]+ ([0-9]+) .*/WRITE \1 \2/" \
        <<<"$COMMANDS")" "$(printf '%s\n' "${@:2}")"
}

@test "none and local: GET, then SET" {
    sends none "${DEBIT[@]}"
    redis set 7310 900
    sends local "${DEBIT[@]}"
}

@test "getset: GET and SET the lock; if taken, one look" {
    sends getset 'GET lock:7310' 'SET lock:7310 1' "${DEBIT[@]}" 'DEL lock:7310'
    redis set lock:7310 1
    sends getset 'GET lock:7310'
    answered 429 busy
}

@test "noexpiry: SET NX without a lease" {
    sends noexpiry 'SET lock:7310 1 NX' "${DEBIT[@]}" 'DEL lock:7310'
}

@test "setnx: SET NX for 10 s; if taken, three tries" {
    local try='SET lock:7310 1 NX PX 10000'
    sends setnx "$try" "${DEBIT[@]}" 'DEL lock:7310'
    redis set lock:7310 1
    sends setnx "$try" "$try" "$try"
    answered 429 busy
}

@test "uuid: GET before DEL; if taken, three tries with one value" {
    local try='SET lock:7310 ME NX PX 10000'
    sends uuid "$try" "${DEBIT[@]}" 'GET lock:7310' 'DEL lock:7310'
    redis set lock:7310 1
    sends uuid "$try" "$try" "$try"
    answered 429 busy
    same "$(sort -u <<<"$COMMANDS" | wc -l)" 1
}

@test "lua: one script releases" {
    sends lua 'SET lock:7310 ME NX PX 10000' "${DEBIT[@]}" 'SCRIPT lock:7310 ME'
}

@test "watchdog: one script acquires for 30 s, and one releases" {
    sends watchdog 'SCRIPT lock:7310 ME 30000' "${DEBIT[@]}" \
        'SCRIPT lock:7310 ME PUBLISH redisson_lock__channel:{lock:7310}'
}

@test "a claim that is too large reads, writes nothing, and releases" {
    redis set 7310 44
    sends setnx 'SET lock:7310 1 NX PX 10000' 'GET 7310' 'DEL lock:7310'
}
