#!/usr/bin/env bats
# MPI errors reach the program as they do without the recorder, and fatal ones are on record.
load ../common
load helpers

setup_file() {
    compile header.c -I"$SOURCE_DIR"
    compile errors.c -w
    export OMPI_MCA_odls_base_sigkill_timeout=0
}

# outcome NAME COMMAND...: what one rank prints and how it ends, with no launcher to lose any of it.
outcome() {
    local status=0
    # shellcheck disable=SC2016 # The inner shell expands them.
    for_status launch 1 sh -c 'rm -rf "$0.records"; "$@" >"$0.out" 2>"$0.err"' "$@" >/dev/null || status=$?
    echo "status $status" >>"$1.out"
    # Addresses, codes that hash them, process ids and job numbers differ from run to run.
    sed -E 's/0x[0-9a-f]+/ADDRESS/g; s/^Abort\([0-9]+/Abort(/; s/\[[^]]*\]/[]/g' "$1.err" >>"$1.out"
}

# compare ARGUMENT...: leaves the outcome in $output.
compare() {
    outcome bare "$BATS_FILE_TMPDIR/errors" "$@" &
    outcome recorded env LD_PRELOAD="$RECORDER" ODDRANK_DIR=recorded.records "$BATS_FILE_TMPDIR/errors" "$@"
    wait $!
    diff -u bare.out recorded.out
    output=$(cat recorded.out)
}

# check_fatal HOW TEXT
check_fatal() {
    compare fatal "$1"
    [[ $output != *'not in this MPI'* ]] || skip 'not in this MPI'
    [[ $output != *finished* ]]
    equal "$(header ending recorded.records/*/rank-0.rec)" "mpi-error $(sed -n 's/^expecting //p' <<<"$output")"
    equal "$(header path recorded.records/*/rank-0.rec)" known
    header text recorded.records/*/rank-0.rec | tee /dev/stderr | grep -qiE "$2"
}

@test "bad arguments are returned with the same codes, and end nothing" {
    compare arguments return
    has_lines "$output" finished 'status 0'
    equal "$(header ending recorded.records/*/rank-0.rec)" 'exit 0'
}

@test "the program's handlers run as often, also when values are read" {
    ODDRANK_VALUES=1 compare arguments own
    has_lines "$output" finished 'status 0'
    grep -q '^MPI_Send(items, 1, type, .* handled 1$' <<<"$output"
}

@test "a query of the recorder's that fails runs no handler" {
    [[ $MPI_FAMILY == mpich ]] || skip 'Open MPI refuses only null types'
    compare made-up
    has_lines "$output" finished
}

@test "handlers are inherited, and stand in for each other, as the library decides" {
    for comm in world self; do
        for handler in return own; do
            compare $comm $handler
            has_lines "$output" "late: $handler"
        done
    done
}

@test "a fatal error on a communicator" {
    check_fatal send 'invalid rank'
}

@test "a fatal error in a datatype that the recorder would ask about" {
    check_fatal type 'invalid datatype'
}

@test "a fatal error with no object, in a call that is not recorded" {
    check_fatal no-object 'invalid count'
}

@test "a fatal error on a window" {
    check_fatal window 'invalid rank'
}

@test "a fatal error on a file" {
    check_fatal file 'read.only|access|permission'
}

@test "a fatal error in a session" {
    check_fatal session 'arg'
}

@test "a fatal error of the program's own class" {
    check_fatal called 'the mesh is torn'
}

@test "a fatal error in a callback of MPI_Finalize" {
    check_fatal finalize 'invalid rank'
}

@test "MPI_ERRORS_ABORT" {
    check_fatal abort 'invalid rank'
}

@test "a program that prints what MPI would is printed as it is, and has not failed" {
    compare imitate
    has_lines "$output" '(null)others 2 3.5' 'printed 13'
    equal "$(header ending recorded.records/*/rank-0.rec)" 'exit 0'
}

@test "legal buffers are neither said to overlap nor blamed for a crash" {
    compile tight_buffers.c
    run launch 2 env LD_PRELOAD="$RECORDER" ODDRANK_DIR=out "$BATS_FILE_TMPDIR/tight_buffers"
    run oddrank report --json out
    equal "$(jq -r .outcome <<<"$output")" crashed
    equal "$(jq -c '[.findings[].rule | select(test("buffers-alias|memory-damaged"))]' <<<"$output")" '[]'
}
