#!/usr/bin/env bats
# A program that knows only the released dlock.h, on today's shared library.
load ../helpers

RELEASED=$BATS_TEST_DIRNAME/cc9c0fb

@test "a program built on the released header calls every function of today's libdlock.so.0" {
    program=$SCRATCH/program
    cc -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -pthread ${SANITIZE:+"-fsanitize=$SANITIZE"} \
        -I "$RELEASED" "$BATS_TEST_DIRNAME/released_program.c" -L "$BIN" -ldlock -o "$program"
    contains "$(readelf -d "$program")" 'Shared library: [libdlock.so.0]'
    declared=$(sed -nE '/^(static|typedef)/d; s/^[a-z].*[ *](dlock_[a-z_]+)\(.*/\1/p' "$RELEASED/dlock.h")
    same "$(nm --dynamic --undefined-only "$program" | grep -o 'dlock_[a-z_]*' | sort)" "$(sort <<<"$declared")"

    redlock=
    for name in first second third; do
        REDIS_NAME=$name start_redis
        redlock+=${redlock:+,}$REDIS_URL
    done
    start_redis
    LD_LIBRARY_PATH=$BIN timeout "$TIMEOUT_SECONDS" "$program" "$REDIS_URL" "$redlock"
}
