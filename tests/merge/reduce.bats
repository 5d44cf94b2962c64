#!/usr/bin/env bats
# oddrank-reduce writes what oddrank merge does.
load helpers

# MPI libraries leak, from modules that are gone when LeakSanitizer looks for their names.
export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0

# Open MPI would wait for seconds after each failure.
export OMPI_MCA_odls_base_sigkill_timeout=0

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

# Five blocks of ranks, the first four of which each bring new call paths.
make_large_job() {
    rm -r out/job
    fabricate scattered 1100 out/job
    oddrank merge -o merged out
}

@test "a shared folder is divided, among fewer processes than blocks or more" {
    make_large_job
    for processes in 1 3 18; do
        launch "$processes" oddrank-reduce -o "reduced.$processes" out
        cmp "reduced.$processes" merged
    done
    oddrank merge -o merged --ranks 700,1050 out
    launch 5 oddrank-reduce -o reduced --ranks 700,1050 out
    cmp reduced merged
}

@test "blocks are put together from nodes with mixed, doubled, damaged and foreign ranks" {
    make_large_job
    mkdir -p {a,b,c}/job
    ln out/job/{rank-*[0-3].rec,names.json} a/job
    ln out/job/{rank-*[3-6].rec,names.json} b/job
    ln out/job/{rank-*[6-8].rec,names.json} c/job
    fabricate crash 1000 other
    cp other/rank-{609,909}.rec c/job
    for rank in 19 29 39 303 519 819 829 1099; do
        head -c 600 "out/job/rank-$rank.rec" >"c/job/rank-$rank.rec"
    done
    run -0 oddrank merge -o merged {a,b,c}/job
    local warning=${output#*$'\n'oddrank: rank 609 } total=${output##*merged: }
    [[ $total == 'has 992 of 1100 ranks; 101 had no record, and 7 could not be read' ]]
    run -0 on_nodes 'c a b a' -o reduced job
    cmp c/reduced merged
    [[ $output == *"rank 609 ${warning%%$'\n'*}"* && $output == *"$total"* ]]
    equal "$(grep -o 'rank-[0-9]*.rec: truncated' <<<"$output" | tr -dc '0-9\n' | xargs)" '19 29 39 519 819'
    cp other/rank-900.rec c/job
    run -2 on_nodes 'c a b a' -o failed job
    [[ $(grep -c 'rank 900 of different jobs' <<<"$output") == 1 && ! -e c/failed ]]
}

@test "a profile of format 1 is taken too" {
    launch 2 oddrank-reduce -o reduced "$BATS_TEST_DIRNAME/course-1.profile"
    oddrank merge -o merged "$BATS_TEST_DIRNAME/course-2.profile"
    cmp reduced merged
}

@test "each record is opened by one process, and no other looks at it" {
    command -v strace >/dev/null && strace -o /dev/null true || skip 'needs strace'
    launch 4 strace -ff -e trace=%file -o trace oddrank-reduce -o reduced out/job
    [[ $(cat trace.* | grep -c 'open.*rank-[0-9]*\.rec') == 40 ]]
    [[ $(grep -l 'stat.*rank-39\.rec' trace.* | wc -l) == 1 ]]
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

@test "having no rank to write, or no place for it, is explained as by merge" {
    run -2 launch 3 oddrank-reduce -o reduced --ranks 50 out
    [[ $(grep -c 'holds none of the ranks asked for; it has ranks 0-39' <<<"$output") == 1 ]]
    run -2 launch 2 oddrank-reduce -o absent/reduced out
    [[ $(grep -c 'absent/reduced: cannot' <<<"$output") == 1 ]]
    : >out/job/rank-39.rec
    run -2 launch 2 oddrank-reduce -o out/job/rank-39.rec out
    [[ $output == *'rank-39.rec: is an input, and would be lost'* && ! -s out/job/rank-39.rec ]]
    truncate -s 600 out/job/rank-3.rec
    run -2 launch 3 oddrank-reduce -o reduced --ranks 3 out
    [[ $(grep -c 'rank-3.rec: truncated' <<<"$output") == 1 && ! -e reduced ]]
}

@test "a process that dies while the first one writes leaves the old file" {
    "$MPICC" -shared -fPIC -o die.so -x c - <<'END'
#include <glob.h>
#include <mpi.h>
#include <signal.h>
int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request)
{
    glob_t draft;
    if (to == 0 && glob(".oddrank-*", 0, 0, &draft) == 0)
        raise(SIGKILL);
    return PMPI_Isend(data, count, type, to, tag, comm, request);
}
END
    echo old >reduced
    ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 \
        run ! launch 2 env LD_PRELOAD="$PWD/die.so" oddrank-reduce -o reduced out
    [[ $output == *[Kk]illed* && $(<reduced) == old ]]
}
