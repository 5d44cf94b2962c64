#!/usr/bin/env bats
# However a rank ends, it ends as it would have, and its record says how.
load ../common
load helpers

setup_file() {
    compile header.c -I"$SOURCE_DIR"
    compile endings.c -w
    # Open MPI's launcher otherwise waits a second before it clears up after a failed rank.
    export OMPI_MCA_odls_base_sigkill_timeout=0
}

# check_ending SCENARIO PATTERN: leaves what the last run printed in $output.
check_ending() {
    local storage
    run for_status launch 1 "$BATS_FILE_TMPDIR/endings" "$1"
    local bare_status=$status
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage run for_status record $storage 1 "$BATS_FILE_TMPDIR/endings" "$1"
        equal "$status" "$bare_status"
        header ending $storage/*/rank-0.rec | tee /dev/stderr | grep -qxE "$2"
        equal "$(total MPI_Send $storage calls)" 3
    done
}

@test "an exit code after MPI_Finalize" {
    check_ending exit-code 'exit 42'
    equal "$status $(header finalized snapshots/*/rank-0.rec)" '42 yes'
}

@test "an exit without MPI_Finalize" {
    check_ending no-finalize 'exit 3'
    equal "$(header finalized snapshots/*/rank-0.rec)" no
}

@test "_exit, which runs no exit handler" {
    check_ending bare-exit 'exit 4'
}

@test "MPI_Abort" {
    check_ending mpi-abort 'abort 17'
    equal "$status $(total MPI_Abort snapshots calls)" '17 1'
}

@test "a fatal MPI error" {
    check_ending mpi-error 'mpi-error 6'
    equal "$(total MPI_Ssend snapshots calls)" 1
}

@test "MPI_Abort from the error handler of a threaded program, on a bad datatype" {
    # MPICH 4.0 trips over its own lock in it, and ends with another status.
    run for_status launch 1 "$BATS_FILE_TMPDIR/endings" bad-type
    run "-$status" for_status record out 1 "$BATS_FILE_TMPDIR/endings" bad-type
    equal "$(header ending out/*/rank-0.rec)" 'abort 18'
}

@test "SIGTERM, as at a wall-time limit" {
    check_ending terminated 'signal 15'
}

@test "a segmentation fault still reaches the MPI library's handler" {
    check_ending segfault 'signal 11'
    [[ $MPI_FAMILY != openmpi || $output == *'Process received signal'* ]]
}

@test "a sample that falls due while a crash is recorded does not spoil it" {
    for round in 1 2 3; do
        ODDRANK_STORAGE=snapshots ODDRANK_SAMPLE=10000 \
            run record "out$round" 1 "$BATS_FILE_TMPDIR/endings" segfault
        equal "$(header ending "out$round"/*/rank-0.rec)" 'signal 11'
    done
}

@test "a stack overflow" {
    check_ending overflow 'signal 11'
}

@test "a crash that holds the loader's lock" {
    check_ending loader-lock 'signal 11'
}

@test "a crash that holds the heap's lock" {
    # Open MPI's own handler allocates, and would hang.
    OMPI_MCA_opal_signal='' check_ending heap-lock 'signal 6'
}

@test "the program's own crash handler runs" {
    run -71 for_status record out 1 "$BATS_FILE_TMPDIR/endings" own-handler
    has_lines "$output" 'own handler ran'
}
