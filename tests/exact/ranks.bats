#!/usr/bin/env bats
# Ranks that do not finish.
load helpers

setup_file() {
    compile stopped.c
}

@test "a rank that is ended within MPI is shown in its call" {
    run launch 1 oddrank exact -o out stopped
    report_holds out '.outcome == "killed" and
        [.groups[0].stack[].function][-2:] == ["main", "MPI_Reduce_local"]'
    run -1 oddrank report out
    [[ $output == *'in MPI'* ]]
}

@test "the backtrace that MPI prints of a crash is not the program's own code" {
    run launch 1 oddrank exact -o out -a functions --own-code stopped crash
    report_holds out '.outcome == "crashed" and any(.functions.table[]; .function == "main") and
        all(.functions.table[]; .function | test("backtrace|Unwind") | not)'
}
