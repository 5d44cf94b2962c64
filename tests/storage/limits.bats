#!/usr/bin/env bats
# Past every limit the job's result is the same, memory is bounded, and the report tells the loss.
load helpers

setup_file() {
    compile strain.c -pthread
}

@test "a stack 100,000 frames deep keeps its innermost frames" {
    strain deep 100000
    printed 1000
    # The first ten sends are at depths up to 1,000.
    [[ $(sends_on ';main;') == 10 && $(sends_on '^.unknown callers.;recurse;') == 990 ]]
    reported FINISHED 'rank 0: a stack was over 1,024 frames deep'
}

@test "a million call paths are all counted, in bounded memory" {
    ODDRANK_MAX_KB=2048 strain paths 20
    printed 1048576 'has reached ODDRANK_MAX_KB'
    (($(<growth) < 2048 + 6144))
    local whole
    whole=$(sends_on ';main;')
    ((whole > 5000 && $(sends_on .) == 1048576))
    # MPI_Finalize's path is lost too.
    verdict_is ".outcome == \"finished\" and .lost.calls == 1048576 - $whole + 1"
}

@test "100,000 communicators that are made and freed leave nothing behind" {
    strain churn 100000
    printed 100000
    (($(<growth) < 2048 && $(stat -c %s out/*/rank-0.rec) < 1000000))
    verdict_is '.outcome == "finished" and .lost == null'
}

@test "communicators past the limit are counted as lost" {
    [[ $MPI_FAMILY == openmpi ]] || skip "MPICH's own limit comes first"
    strain hoard 2100
    printed 2100
    reported FINISHED 'Not fully recorded on rank 0: 54 communicators'
}

@test "a program that has used up its descriptors is recorded in full" {
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage \
            run -7 --separate-stderr record $storage 1 "$BATS_FILE_TMPDIR/strain" no-descriptors
        printed 8192
        ln -sfn $storage out
        [[ $(sends_on ';main;') == 4096 && $(sends_on ';branch_in_thread;') == 4096 ]]
        reported 'exited with status 7'
    done
}

@test "a thread for which there is no memory goes unrecorded, and the report says so" {
    strain no-memory
    printed 8192 'no memory or no room for another thread'
    [[ $(sends_on ';main;') == 4096 ]]
    verdict_is '.outcome == "finished" and .lost.calls == 4096'
}

@test "a limit on memory that leaves no room for the record gets one warning" {
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage ODDRANK_MAX_KB=1048576 run -0 --separate-stderr \
            record out 1 prlimit --as=1000000000 "$BATS_FILE_TMPDIR/strain" paths 3
        printed 8 'Cannot allocate memory; this process is not recorded (ODDRANK_MAX_KB'
    done
}

@test "a warning to a closed pipe, or to a file at its size limit, raises no signal" {
    for scenario in broken-stderr full-stderr; do
        ODDRANK_MAX_KB=128 strain $scenario
        printed 8192
        verdict_is '.outcome == "finished" and .lost.calls > 0'
    done
}
