#!/usr/bin/env bats
# Calls that MPI forbids: the verdict gives the argument by value, or what else is wrong.
load helpers

setup_file() {
    compile bad_calls.c -pthread -D_GNU_SOURCE
}

# commit FAULT [WRAPPER...]: rank 1 makes the fault, and `said` has what was printed.
commit() {
    rm -rf out
    supervised -- "$MPIEXEC" -n 2 "${@:2}" "$BATS_FILE_TMPDIR/bad_calls" "$1" &>said || true
}

@test "a refused call is given with the argument that is wrong" {
    while read -r fault words; do
        commit "$fault"
        says_in said "$words"
        verdict_is '.outcome == "aborted" and .suspects[0].rank == 1'
    done <<'END'
rank names rank -7 in a group of 2 as its destination
tag names tag -5
count names a negative count, -294,967,296, as if it had overflowed
type names a datatype that was not committed
null names MPI_COMM_NULL; MPI_Comm_split in main
local had left this rank out
END
}

@test "a crash within a call is given with the displacement or the buffer" {
    commit displacement
    says_in said "within MPI_Gatherv, which names a negative displacement for rank 0"
    commit buffer
    says_in said "within MPI_Gather, which names 1.05 MB of a send buffer"
}

@test "a fault in a loop of polls is not laid at the door of the last poll that failed" {
    commit poll
    says_in said "from MPI_Iprobe in"
    commit polled
    says_in said "crashed with SIGSEGV"
    lacks "within MPI_" said
}

@test "a call before MPI_Init, after MPI_Finalize or a second MPI_Init has no odd rank" {
    while read -r fault words; do
        # The launcher must not end one rank for the other's exit before it has made the fault.
        # shellcheck disable=SC2016 # The inner shell expands them.
        commit "$fault" sh -c '"$0" "$1" || { sleep 0.5; exit 1; }'
        says_in said "$words"
        verdict_is '.outcome == "aborted" and .suspects == []'
        grep -qE '^ +main +bad_calls.c:[0-9]+$' said
    done <<'END'
before before MPI_Init
after after MPI_Finalize in main
twice a second time, after MPI_Init_thread in main
END
}

@test "such a call ends the program as it does without the recorder" {
    for fault in before after; do
        local bare=0 recorded=0
        "$BATS_FILE_TMPDIR/bad_calls" $fault &>/dev/null || bare=$?
        LD_PRELOAD=$RECORDER "$BATS_FILE_TMPDIR/bad_calls" $fault &>/dev/null || recorded=$?
        ((bare != 0))
        equal $recorded $bare
    done
}

@test "a misuse in a job that finished is a line at its end, and fails only --strict" {
    commit returned
    says_in said "Misuse: Rank 1 had an error" "names rank -7"
    commit thread
    says_in said "Misuse: On ranks 0-1, a thread other than the main one called MPI_Barrier"
    verdict_is '.suspects == [] and [.findings[] | .rule, .certainty] == ["thread-level", "proven"]'
    oddrank report out >/dev/null
    run -1 oddrank report --strict out
    commit none
    run -0 oddrank report --strict out
}

@test "an error that a right program may get is a note, and passes --strict" {
    commit handled
    run -0 oddrank report --strict out
    [[ $output == *"Note: Rank 1 had an error"* && $output != *Misuse* ]]
}
