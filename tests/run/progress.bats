#!/usr/bin/env bats
# What is progress beside a completed call, and what is not.
load helpers

KINDS=(write lines read pread mmap socket window final-calls child parts)

# 250 steps take at least 5 s.
setup_file() {
    let_ranks_doze
    compile traffic.c -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
    mv "$BATS_FILE_TMPDIR"/{traffic,fortified}
    compile traffic.c -U_FORTIFY_SOURCE
    export traffic=$BATS_FILE_TMPDIR/traffic
    cd "$BATS_FILE_TMPDIR" || return
    truncate -s 16K part-{0..249}
    for kind in "${KINDS[@]}"; do
        begin "$kind" --timeout 2 -- "$MPIEXEC" -n 1 "$traffic" "$kind" 250
    done
    for kind in pread socket; do
        begin_command "bare-$kind" launch 1 ../fortified "$kind" 5
        begin "fortified-$kind" --timeout 2 -- "$MPIEXEC" -n 1 ../fortified "$kind" 250
    done
    begin final-polls --timeout 2 -- "$MPIEXEC" -n 1 "$traffic" final-polls 2000
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage begin "stuck-$storage" --timeout 2 -- \
            "$MPIEXEC" -n 2 "$traffic" stuck 2000
    done
    ODDRANK_STORAGE=snapshots ODDRANK_TIMEOUT=2 begin_command preloaded \
        record out 2 "$traffic" write 250
}

@test "files, sockets, children, shared windows and the callbacks of MPI_Finalize keep a job alive" {
    for kind in "${KINDS[@]}"; do
        ended "$kind" 0 || fail "$kind: $output"
        says FINISHED
    done
}

@test "a checkpoint keeps a job alive under a plain preload, with snapshots" {
    ended preloaded 0
}

@test "a callback that polls in vain is no progress" {
    ended final-polls 124
}

@test "a log, a status file, /proc, an empty socket and the recorder's writing are no progress" {
    for storage in mapped snapshots; do
        ended "stuck-$storage" 124
        says 'HUNG: ' 'Rank 1 ('
    done
}

@test "the fortified functions give the results of a bare run too" {
    cd "$BATS_FILE_TMPDIR"
    nm -D fortified | grep -q __recv_chk
    for kind in pread socket; do
        for run in "bare-$kind" "fortified-$kind"; do
            ended "$run" 0
        done
    done
}

@test "a live job that writes a checkpoint is running" {
    TEST_MARK=$PWD record out 2 "$traffic" write 3000 &
    eventually verdict_is '.outcome == "running" and .suspects[0].rank == 1'
    sleep 2
    verdict_is '.outcome == "running"' --timeout 2
}
