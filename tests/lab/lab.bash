# For suites that run the lab. Its temporary folders go into the test's own.
# shellcheck disable=SC2034 # The suites read these variables.

# lab ARGUMENT...: leaves standard output in $BODY, standard error in $ERRORS, and $STATUS.
lab() {
    STATUS=0
    BODY=$(TMPDIR=$SCRATCH "$BIN/overspend" "$@" 2>"$SCRATCH/errors") || STATUS=$?
    ERRORS=$(<"$SCRATCH/errors")
}

lab_succeeds() {
    lab "$@"
    [[ $STATUS == 0 ]] || fail "status $STATUS: $ERRORS"
}

# lab_refuses MESSAGE ARGUMENT...
lab_refuses() {
    lab "${@:2}"
    same "$STATUS" 2 && contains "$ERRORS" "$1" && same "$BODY" ''
}

# start_lab ARGUMENT...: sets LAB_PID and LAB_LOG.
start_lab() {
    LAB_LOG=$SCRATCH/lab.log
    in_background "$LAB_LOG" env TMPDIR="$SCRATCH" "$BIN/overspend" "$@"
    LAB_PID=$PID
}

# start_ui [HOST [FLAG...]]: sets NODE and TOKEN.
start_ui() {
    start_lab ui --listen "${1:-127.0.0.1}:0" "${@:2}"
    eventually grep -q Ctrl-C "$LAB_LOG"
    [[ $(<"$LAB_LOG") =~ (http://[^/]*)/(\?token=([0-9a-f-]*))? ]]
    NODE=${BASH_REMATCH[1]} TOKEN=${BASH_REMATCH[3]}
}

fits_80_columns() {
    same "$(LC_ALL=C.UTF-8 grep -E '^.{81}' <<<"$BODY")" ''
}

# Copies the source and what is built from it to $COPY, to be changed and then built by build_copy.
copy_source() {
    COPY=$SCRATCH/copy
    local build=${BUILD:-build}
    mkdir -p "$COPY/$build"
    cp -a "$ROOT"/{Makefile,scripts,api,common,clients,service,lock,lab,packaging} "$COPY"
    cp -a "$BIN"/{objects,generated,overspend} "$COPY/$build"
}

build_copy() {
    "$COPY/scripts/build" all && BIN=$COPY/${BUILD:-build}
}

has_zookeeper() {
    [[ -e /usr/share/java/zookeeper.jar && -e /usr/include/zookeeper/zookeeper.h ]] &&
        command -v java >/dev/null
}
needs_zookeeper() { has_zookeeper || skip 'run scripts/setup zookeeper'; }

# matrix_is_as_expected PATTERN [FLAG...]: for the cells of verdicts.txt that match it.
matrix_is_as_expected() {
    local expected
    expected=$(awk '/^#/ { next }
        !columns { columns = split($0, names); next }
        { for (i = 2; i <= NF; i++)
              print $1, names[i], ($i == "O" ? "overspent" : $i == "S" ? "stuck" : "held") }' \
        "$ROOT/tests/lab/verdicts.txt" | grep -P "$1")
    lab_succeeds matrix --variant "$(cut -d ' ' -f 1 <<<"$expected" | uniq | xargs)" "${@:2}" --json &&
        diff - <(jq -r '.cells[] | "\(.variant) \(.scenario) \(.verdict)"' <<<"$BODY") <<<"$expected" &&
        json_is '[.cells[] | select(.why == "")]' '[]' &&
        json_is '[.cells[] | select((.verdict != "held") != any(.events[]; .mark == "wrong"))]' '[]'
}
