#!/usr/bin/env bats
# An MPI library that the recorder cannot serve gets a warning and no recording.
# shellcheck disable=SC2154 # bats sets stderr.
load ../common
load helpers

# link_stub MACRO COMPILER: builds ./program with that kind of stub.
link_stub() {
    local programs=$BATS_TEST_DIRNAME/programs
    cc -shared -fPIC -D"$1" -o libstub.so "$programs/stub_mpi.c"
    "$2" -o program "$programs/stub_user.c" -Wl,--no-as-needed -L. -lstub -Wl,-rpath,"$PWD"
}

# check_unserved WARNING: both before the recorder has started and after.
check_unserved() {
    local bare start
    bare=$(timeout 60 ./program)
    for start in : 'export ODDRANK_COMMAND_PID=$$'; do
        run -0 --separate-stderr timeout 60 sh -c \
            "$start; exec env LD_PRELOAD=\"\$RECORDER\" ODDRANK_DIR=out ODDRANK_VALUES=1 ./program"
        equal "$output" "$bare"
        equal "$(warnings "$stderr")" 1
        [[ $stderr == *"$1"*'nothing is recorded'* ]]
        equal "$(find . -name '*.rec')" ''
    done
}

@test "a serial stub" {
    link_stub SERIAL cc
    check_unserved 'uses another'
}

@test "a library with Open MPI's variables and the standard binary interface" {
    link_stub STANDARD_ABI cc
    check_unserved 'uses another'
}

@test "a library of the right family that lacks a function" {
    link_stub INCOMPLETE cc
    check_unserved 'has no PMPI_'
}

@test "a stub that is linked in front of the real library" {
    link_stub SERIAL "$MPICC"
    ldd program | grep -q libmpi || skip "$MPICC drops a library that is not needed"
    check_unserved 'a stub'
}

@test "no timeout ends such a program" {
    link_stub SERIAL cc
    run -0 timeout 60 oddrank run --timeout 1 -o out ./program 3
}

@test "this MPI's own library with the standard binary interface" {
    local library
    library=$(dirname "$(mpi_library_of "$BUILD_DIR/tools/oddrank-reduce")")/libmpi_abi.so
    [[ -e $library ]] || skip "this MPI has none"
    cc -o program "$BATS_TEST_DIRNAME/programs/standard_abi.c" "$library" \
        -Wl,-rpath,"${library%/*}"
    check_unserved 'uses another'
}
