#!/usr/bin/env bats
# A part of the table in docs/check.md. tests/peers/check-table runs all of it.
load ../helpers
load ../lab/lab
load ../examples/check

PEERS=$ROOT/tests/peers
FLAGS=('--redis={redis}' '--port={port}' '--lease-ms={lease_ms}')

# spring_verdicts_are EXPECTED ROUTE
spring_verdicts_are() {
    verdicts_are "$1" --requests 2 --request "POST $2" -- java -XX:TieredStopAtLevel=1 \
        -XX:+UseSerialGC -XX:-UsePerfData -Djava.io.tmpdir="$SCRATCH" \
        -jar "$PEERS/java/target/peers.jar" "${FLAGS[@]}"
}

@test "synchronized overspends on two nodes" {
    spring_verdicts_are normal=overspent /reimbursement2
}

@test "Redisson holds while it renews, and overspends when its holder is frozen" {
    spring_verdicts_are 'normal=held slow=held frozen=overspent' /reimbursement6
}

@test "redsync and rueidislock hold until a lease ends" {
    for lock in redsync rueidislock; do
        verdicts_are 'normal=held frozen=overspent' --requests 2 \
            -- "$PEERS/go/target/peer" "${FLAGS[@]}" --lock="$lock"
    done
}
