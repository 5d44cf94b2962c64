#!/usr/bin/env bats
# C++, Fortran, Python and threads; marks and pauses.
load ../common
load helpers

check_fortran() {
    compile bindings.f90 -cpp "$@"
    run -0 --separate-stderr record out 2 "$BATS_FILE_TMPDIR/bindings"
    equal "$output" '12 24 36 8'
    equal "$(totals out calls)" "$(printf 'MPI_%s\n' 'Allreduce 6' 'Barrier 2' 'Finalize 2' \
        'Init 2' 'Irecv 2' 'Isend 2' 'Waitall 2')"
    equal "$(totals out bytes)" "$(printf 'MPI_%s\n' 'Allreduce 72' 'Irecv 80' 'Isend 80')"
}

# marked TAG: how often it was recorded in out/.
marked() {
    edges out calls | TAG=$1 awk -F '\t' 'index($2, ENVIRON["TAG"]) { n += $3 } END { print n + 0 }'
}

check_marks() {
    run -0 launch 1 "$1"
    equal "$output" 'done'
    run -0 record out 1 "$1"
    equal "$output" 'done'
    equal "$(marked even-step) $(marked odd-step) $(marked '<tag>') $(marked while-paused)" '4 3 1 0'
    equal "$(total MPI_Send out calls) $(total MPI_Barrier out calls)" '3 0'
    edges out calls | grep -q '^mark_phases.*even-step'
}

@test "C++ exceptions pass around and through MPI calls, and recording goes on" {
    compile exceptions.cpp
    # Intel MPI and MVAPICH fail in MPI_Finalize after an exception from a reduction.
    TIME_LIMIT=10 launch 2 "$BATS_FILE_TMPDIR/exceptions" || skip "this MPI does not survive them"
    run -0 --separate-stderr record out 2 "$BATS_FILE_TMPDIR/exceptions"
    equal "$output" "$(printf 'caught %s\n' plain 'from an error handler' 'from an error handler' \
        'from a reduction')"
    has_lines "$(arrows out calls --ranks 0)" 'solver::carry_on MPI_Send 8' \
        'solver::throw_through_send MPI_Ssend 2' 'solver::throw_through_reduction MPI_Allreduce 1'
    has_lines "$(totals out calls --ranks 0)" 'MPI_Barrier 1' 'MPI_Finalize 1'
}

@test "Fortran with mpif.h" {
    need_fortran "include 'mpif.h'"
    check_fortran
}

@test "Fortran with use mpi" {
    need_fortran 'use mpi'
    check_fortran -DUSE_MPI
}

@test "Fortran with use mpi_f08" {
    need_fortran 'use mpi_f08'
    check_fortran -DUSE_MPI_F08
}

@test "mpi4py gives the same results, and its calls are counted" {
    need_mpi4py
    run -0 record out 2 /usr/bin/python3 "$BATS_TEST_DIRNAME/programs/script.py"
    equal "$output" "12.0 {'from': 1} True"
    has_lines "$(totals out calls)" 'MPI_Init_thread 2' 'MPI_Allreduce 6' 'MPI_Comm_split 2' \
        'MPI_Barrier 2' 'MPI_Ssend 2' 'MPI_Finalize 2'
    equal "$(total MPI_Allreduce out bytes)" 192
}

@test "an MPI that is loaded late and with local scope is found" {
    compile ring.c -shared -fPIC
    cc -o late_mpi "$BATS_TEST_DIRNAME/programs/late_mpi.c" -ldl
    run -0 record out 2 ./late_mpi "$BATS_FILE_TMPDIR/ring"
    equal "$output" 'sum 20'
    has_lines "$(arrows out calls)" 'pass_on MPI_Send 20'
}

@test "counts are exact under MPI_THREAD_MULTIPLE" {
    compile threads.c -pthread
    OMPI_MCA_hwloc_base_binding_policy=none record out 1 "$BATS_FILE_TMPDIR/threads"
    has_lines "$(arrows out calls)" 'worker descend 200000' 'descend descend 4900000' \
        'descend MPI_Send 200000' 'worker MPI_Irecv 800' 'worker MPI_Isend 800' \
        'worker MPI_Waitall 800'
    equal "$(total MPI_Send out bytes)" 1600000
}

@test "marks and pauses in C, with and without the recorder" {
    compile marks.c -I"$SOURCE_DIR/plugin" -Wall -Wextra -Werror
    check_marks "$BATS_FILE_TMPDIR/marks"
}

@test "marks and pauses in C++ at a fixed address, with and without the recorder" {
    "$MPICXX" -g -fno-pie -no-pie -I"$SOURCE_DIR/plugin" -o marks \
        -x c++ "$BATS_TEST_DIRNAME/programs/marks.c"
    check_marks ./marks
}

@test "marks and pauses in Fortran, with and without the recorder" {
    need_fortran 'use mpi'
    "$MPIFC" -g -o marks "$SOURCE_DIR/plugin/oddrank.f90" "$BATS_TEST_DIRNAME/programs/marks.f90"
    run -0 launch 1 ./marks
    equal "$output" 'done'
    record out 1 ./marks
    equal "$(marked fortran-step) $(marked while-paused) $(total MPI_Barrier out calls)" '2 0 1'
}

@test "marks in a program without MPI" {
    cc -g -pthread -I"$SOURCE_DIR/plugin" -o serial "$BATS_TEST_DIRNAME/programs/serial.c" -ldl
    run -0 timeout 60 env LD_PRELOAD="$RECORDER" ODDRANK_DIR=out ./serial
    equal "$output" ''
    equal "$(marked on-both)" 2000
}
