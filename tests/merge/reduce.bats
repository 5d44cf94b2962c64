#!/usr/bin/env bats
# oddrank-reduce writes what oddrank merge does.
load helpers

# MPI libraries leak, from modules that are gone when LeakSanitizer looks for their names.
export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0

setup() {
    command -v oddrank-reduce >/dev/null || skip 'built without oddrank-reduce'
    cd "$BATS_TEST_TMPDIR" || return
    mkdir out
    fabricate scattered 40 out/job
    oddrank merge -o merged out
}

# on_nodes 'FOLDER...' ARGUMENT...: a process in each folder, which stands for its node's disk.
on_nodes() {
    local node command=()
    for node in $1; do
        command+=(: -n 1 env -C "$node" oddrank-reduce "${@:2}")
    done
    launch "${command[@]:2}"
}

@test "a shared folder is divided, also over two levels of the tree" {
    for processes in 1 18; do
        launch "$processes" oddrank-reduce -o "reduced.$processes" out
        cmp "reduced.$processes" merged
    done
}

@test "a profile of format 1 is taken too" {
    launch 2 oddrank-reduce -o reduced "$BATS_TEST_DIRNAME/course-1.profile"
    oddrank merge -o merged "$BATS_TEST_DIRNAME/course-2.profile"
    cmp reduced merged
}

@test "each record is opened by one process" {
    command -v strace >/dev/null && strace -o /dev/null true || skip 'needs strace'
    launch 4 strace -ff -e trace=openat -o trace oddrank-reduce -o reduced out/job
    [[ $(cat trace.* | grep -c 'rank-[0-9]*\.rec') == 40 ]]
    cmp reduced merged
}

@test "nodes read their own folders, whether they share one, have an older job or have none" {
    mkdir -p {a,b}/out/job idle/out bare
    cp out/job/{rank-*[02468].rec,names.json} a/out/job
    cp out/job/{rank-*[13579].rec,names.json} b/out/job
    fabricate crash 6 idle/out/earlier
    # The start of a record is the 64 bits at byte 48.
    for record in idle/out/earlier/*.rec; do
        dd if=/dev/zero of="$record" bs=1 seek=55 count=1 conv=notrunc status=none
    done
    run -0 on_nodes 'bare b a idle a' -o reduced out
    [[ $output == *'reading the latest, job'* ]]
    cmp bare/reduced merged
    oddrank merge -o gathered b/out a/out
    cmp gathered merged
}

@test "gaps, --ranks and merged sources come out the same" {
    oddrank merge -o first --ranks 0-9 out
    oddrank merge -o second --ranks 5-14 out
    rm out/job/{rank-?.rec,rank-20.rec,names.json}
    truncate -s 600 out/job/rank-30.rec
    oddrank merge -o merged --ranks 1-35 first out second
    run -0 launch 3 oddrank-reduce -o reduced --ranks 1-35 first out second
    [[ $output == *'rank-30.rec: truncated'* && $output == *'has 33 of 35 ranks'* ]]
    cmp reduced merged
}

@test "an error anywhere ends all processes, is told once, and leaves the old file" {
    echo old >reduced
    head -c 500 merged >short
    run -2 launch 3 oddrank-reduce -o reduced absent
    [[ $(grep -c 'absent: cannot read' <<<"$output") == 1 ]]
    run -2 launch 3 oddrank-reduce -o reduced short out
    [[ $(grep -c 'short: truncated' <<<"$output") == 1 && $(<reduced) == old ]]
}
