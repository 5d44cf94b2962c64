#!/usr/bin/env bats
# What goes into a fingerprint.
load ../common
load helpers

@test "every datatype, message and collective is fingerprinted by its data alone" {
    compile contents.c -I"$SOURCE_DIR/plugin"
    ODDRANK_VALUES=on record out 3 "$BATS_FILE_TMPDIR/contents"
    "$BUILD_DIR/tests/values/show_log" out >log
    [[ $(grep -c ' want$' log) -gt 150 ]]
    diff <(grep ' want$' log | cut -d ' ' -f 1,3-5) <(grep -v ' want$' log | cut -d ' ' -f 1,3-5)
    [[ $(cut -d ' ' -f 4 log | sort -u | wc -l) -gt 60 ]]
}

@test "Fortran's types, MPI_IN_PLACE and oddrank_value, which needs no recorder" {
    need_fortran 'use mpi_f08'
    "$MPIFC" -g -o flux "$SOURCE_DIR/plugin/oddrank.f90" "$BATS_TEST_DIRNAME/programs/flux.f90"
    launch 1 ./flux
    both 2 ./flux
    tool_holds 1 '.values | (.origins | map([.rank, .role, .call, .number, .element, .good, .bad]))
        == [[1, "shown", "cells", 3, 1, "4", "7"]] and .origins[0].stack[-2].file == "flux.f90"
        and (.spread | map([.rank, .call, .good, .bad])) == [[0, "MPI_Allreduce", "8", "11"]]' \
        diff good bad
}

@test "an unreadable page anywhere in a value does no harm, and a renamed type keeps its numbers" {
    compile awkward.c -I"$SOURCE_DIR/plugin"
    launch 1 "$BATS_FILE_TMPDIR/awkward" >bare
    ODDRANK_VALUES=on record out 1 "$BATS_FILE_TMPDIR/awkward" >recorded
    diff bare recorded
    equal "$(<bare)" 'length DOUBLE_LOOKING'
    tool_holds 0 '.values | .unreadable == 3 and (.non_finite | map(.call)) == ["renamed"]' report out
    equal "$("$BUILD_DIR/tests/values/show_log" out | cut -d ' ' -f 5,6 | tr '\n' ,)" \
        '0 guarded,0 unmapped,0 across,3 between,1 renamed,0 counted,'
}

@test "bad settings are refused" {
    run -2 oddrank run --values-range 9-3 true
    [[ $output == *'"9-3": it takes on, off or a range'* ]]
    run -2 oddrank diff --tolerance much good bad
    [[ $output == *'"much" is not a fraction'* ]]
}
