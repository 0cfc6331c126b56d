#!/usr/bin/env bats
# The library as a user gets it: installed, with the source deleted.
load ../helpers
load ../lab/lab

setup_file() {
    export PREFIX=$BATS_FILE_TMPDIR/prefix STAGED=$BATS_FILE_TMPDIR/staged
    SCRATCH=$BATS_FILE_TMPDIR copy_source
    "$COPY/scripts/build" install
    "$COPY/scripts/build" install DESTDIR="$STAGED" PREFIX='/opt/my locks'
    rm -r "$COPY"
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export LD_LIBRARY_PATH=$PREFIX/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

setup() {
    open_harness
    cd "$SCRATCH" || return
    cp "$ROOT/docs/examples/cache_fill.c" .
    read -ra DLOCK < <(pkg-config --cflags --libs dlock)
}

# compile COMPILER ARGUMENT...
compile() { "$@" -Wall -Wextra -Werror ${SANITIZE:+"-fsanitize=$SANITIZE"}; }
lines_with() { cat errors-* | grep -c "$1" || true; }
all_have_missed() { same "$(lines_with '^miss$')" 8; }
fill_cache() { exec ./cache_fill "$REDIS_URL" catalog >"$1"; }
defined() { nm --defined-only --extern-only "$@" | awk 'NF == 3 && $3 !~ /^__/ { print $3 }' | sort; }

@test "eight processes miss together, and one re-enters its lock and asks the source" {
    compile cc cache_fill.c -o cache_fill "${DLOCK[@]}"
    start_redis
    start_monitor
    redis set lock:catalog 'until all have missed'
    pids=()
    for i in {1..8}; do
        in_background "errors-$i" fill_cache "value-$i"
        pids+=("$PID")
    done
    eventually all_have_missed
    redis del lock:catalog
    for pid in "${pids[@]}"; do
        await_process "$pid" || fail "$(cat errors-*)"
    done

    same "$(lines_with '^asking the source$')" 1
    same "$(lines_with '')" 9
    same "$(cat value-* | grep -cxFf catalog)" 8
    stop_monitor
    same "$(grep -c '"HSET" "lock:catalog" .* "2"$' monitor)" 1
    redis_says 0 exists lock:catalog
}

@test "the example says why it failed, and the library adds nothing" {
    compile cc cache_fill.c -o cache_fill "${DLOCK[@]}"
    run ./cache_fill "unix://$SCRATCH/absent.sock" catalog
    same "$status ${#lines[@]}" '1 2'
    contains "${lines[1]}" 'absent.sock cannot be reached'
}

@test "the manual quotes the example as it is" {
    quoted=$(sed -n '/^static bool cache_get/,/^}/p' "$ROOT/docs/library.md")
    contains "$quoted" dlock_hold_acquire
    contains "$(<cache_fill.c)" "$quoted"
}

@test "a static link does not clash with a program's own names" {
    echo 'int clock_ms, hold_acquire, client_open, dlock_lua, script_hash_acquire;' >names.c
    read -ra static < <(pkg-config --static --cflags --libs dlock)
    compile cc cache_fill.c names.c -o cache_fill "${static[@]/#-ldlock/-l:libdlock.a}"
    [[ $(readelf -d cache_fill) != *libdlock* ]]
    start_redis
    contains "$(./cache_fill "$REDIS_URL" catalog)" 'the catalog'
}

@test "both libraries export what the header declares, and nothing else" {
    declared=$(sed -nE '/^(static|typedef)/d; s/^[a-z].*[ *](dlock_[a-z_]+)\(.*/\1/p' \
        "$PREFIX/include/dlock.h" | sort)
    contains "$declared" dlock_hold_release
    same "$(defined --dynamic "$PREFIX/lib/libdlock.so")" "$declared"
    same "$(defined "$PREFIX/lib/libdlock.a")" "$declared"
    contains "$(readelf -d "$PREFIX/lib/libdlock.so")" 'soname: [libdlock.so.0]'
}

@test "the library calls nothing that prints, exits or sets a handler" {
    called=$(nm --dynamic --undefined-only "$PREFIX/lib/libdlock.so" | sed 's/.* //; s/@.*//')
    contains "$called" pthread_create
    forbidden='_*(std(out|err)|v?[fd]?printf(_chk)?|f?puts|perror|syslog|exit|abort|signal|sigaction)'
    same "$(grep -xE "$forbidden" <<<"$called")" ''
}

@test "the header serves strict C99 and C++11" {
    cat >version.c <<'END'
#include <dlock.h>
#include <stdio.h>
int main(void)
{
    dlock_client *client;
    return dlock_client_open(NULL, &client) != DLOCK_INVALID || puts(dlock_version()) < 0;
}
END
    compile cc -std=c99 -pedantic version.c -o in-c "${DLOCK[@]}"
    compile c++ -std=c++11 -pedantic -x c++ version.c -o in-c++ "${DLOCK[@]}"
    same "$(./in-c)" "$(pkg-config --modversion dlock)"
    same "$(./in-c++)" "$(pkg-config --modversion dlock)"
}

@test "a staged install names its prefix, and not the stage" {
    cd "$STAGED/opt/my locks"
    same "$(find . ! -type d | LC_ALL=C sort | xargs)" "./bin/overspend ./bin/reimbursed \
./include/dlock.h ./lib/libdlock.a ./lib/libdlock.so ./lib/libdlock.so.0 ./lib/pkgconfig/dlock.pc"
    same "$(PKG_CONFIG_PATH=lib/pkgconfig pkg-config --cflags dlock | xargs printf '[%s]')" \
        '[-I/opt/my locks/include]'
}
