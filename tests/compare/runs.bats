#!/usr/bin/env bats
# oddrank diff on real runs.
load ../common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile steps.c
    record good 4 ./steps 20
    record skipped 4 ./steps 20 skip 2
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# diff_says STATUS TEXT ARGUMENT...: whatever the line breaks.
diff_says() {
    run "-$1" oddrank diff "${@:3}"
    says "$2"
}

@test "healthy runs give no finding, at any length and rank count" {
    record again 4 ./steps 20
    diff_says 0 'data in the messages was not compared' good again
    record longer 4 ./steps 40
    diff_says 0 '2 times as long' good longer
    record fewer 3 ./steps 20
    diff_says 0 'compared by role' good fewer
    diff_says 0 'compared by role' fewer good
}

@test "the rank that skipped a step is named, without colour in a pipe" {
    diff_says 1 'Rank 2 called MPI_Send in pass_on (steps.c:' good skipped
    [[ $output != *$'\e'* && ${#lines[@]} -le 24 ]]
    diff_says 1 '"rank": 2' --json good skipped
    diff_says 1 '"good": 20, "bad": 19' --json good skipped
}

@test "one larger message in a longer run is found" {
    record grown 4 ./steps 40 grow 1
    diff_says 1 'Rank 1 passed 8.200 bytes a call' good grown
}

@test "a rank that sleeps makes the run slower, which is no finding" {
    record brisk 2 ./steps 20
    record drowsy 2 ./steps 20 nap 1
    diff_says 0 'SLOWER: The bad run took' brisk drowsy
    says 'The others waited longer for rank 1'
    says 'more in nap (steps.c:'
    diff_says 0 'NO FINDING' brisk drowsy drowsy
}

@test "a further good run shows what may differ" {
    diff_says 0 'what differs among the good runs too' good skipped skipped
}

@test "a crash is told, and what did not get to run is not" {
    run ! record crashed 4 ./steps 20 crash 3
    diff_says 1 'The bad run crashed. Rank 3' good crashed
    diff_says 1 '"paths": []' --json good crashed
}

@test "other builds are no finding and hide none" {
    for flags in -O0 '-O3 -funroll-loops -s'; do
        # shellcheck disable=SC2086 # Flags are split on purpose.
        { echo && cat "$BATS_TEST_DIRNAME/programs/steps.c"; } | "$MPICC" -g $flags -x c -o other -
        rm -rf rebuilt
        record rebuilt 4 ./other 20
        diff_says 0 'builds differ' good rebuilt
        diff_says 1 'Rank 2 called MPI_Send' rebuilt skipped
    done
    rm other
    diff_says 1 'Rank 2 called MPI_Send' rebuilt skipped
}

@test "missing and damaged records are named, and the rest is compared" {
    cp -r skipped holed
    rm holed/*/rank-0.rec
    truncate -s 10 holed/*/rank-1.rec
    diff_says 1 'record in the bad run: ranks 0-1' good holed
    diff_says 1 'Rank 2 called MPI_Send' good holed
}

@test "--ranks narrows the findings" {
    diff_says 0 '"findings": []' --json --ranks 0-1 good skipped
    diff_says 1 'Rank 2' --ranks 2 good skipped
}

@test "errors have status 2" {
    diff_says 2 'nowhere' good nowhere
    diff_says 2 'usage' good
    diff_says 2 'no such rank' --ranks 9 good skipped
}
