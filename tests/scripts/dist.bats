#!/usr/bin/env bats
load ../helpers
load ../lab/lab

@test "installed from the tarball, the demo runs with the source deleted" {
    name=overspend-$("$BIN/reimbursed" --version | cut -d ' ' -f 2)
    "$ROOT/scripts/build" dist BUILD="$SCRATCH"
    tar -x -f "$SCRATCH/$name.tar.gz" -C "$SCRATCH"
    same "$(find "$SCRATCH/$name" -name .git -o -name node_modules -o -name .venv -o -name target -o -name '*.o')" ''

    BUILD=build SANITIZE='' "$SCRATCH/$name/scripts/build" install PREFIX="$SCRATCH/my prefix" CFLAGS=-O0
    rm -r "${SCRATCH:?}/$name"
    cd /
    BIN="$SCRATCH/my prefix/bin" lab_succeeds demo --variant none,fenced --condition slow --json
    json_is '[.runs[].verdict]' '["overspent","held"]'
}
