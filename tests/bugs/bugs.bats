#!/usr/bin/env bats
# Small programs with the mechanisms of public bug reports. Each header names its report, and has
# the model-labelled cause. expected.txt has the arguments of judge.sh for each.
load ../common

setup_file() {
    let_ranks_doze
}

# judge EXTENSION: several at once, since most of their time is spent waiting for the timeout.
judge() {
    [[ $MPI_FAMILY == openmpi ]] || skip "what a bug does depends on the MPI, and these are for Open MPI"
    grep -E "^\w+\.$1 " "$BATS_TEST_DIRNAME/expected.txt" >cases
    equal "$(cut -d' ' -f1 cases)" "$(cd "$BATS_TEST_DIRNAME/programs" && LC_ALL=C ls -- *."$1")"
    xargs -L 1 -P 4 "$BATS_TEST_DIRNAME/judge.sh" <cases 3>&-
}

@test "bugs in C get their rank, line and rule" {
    judge c
}

@test "bugs in C++ get their rank, line and rule" {
    judge cpp
}

@test "bugs in Fortran get their rank, line and rule" {
    need_fortran
    judge f90
}
