#!/usr/bin/env bats
# The names of OpenMP bodies, with each compiler.
load ../common
load helpers

# has_bodies MAIN COMPILER SOURCE
has_bodies() {
    "$2" -g -O1 -fno-optimize-sibling-calls -fopenmp -o regions "$BATS_TEST_DIRNAME/programs/$3"
    record job 1 ./regions
    tracerSum -T dot,svg job out
    lines_are "$(edges out.dot | grep -F '[OpenMP]>')" "$1 [OpenMP]>MPI_Barrier 1" 'relax [OpenMP]>MPI_Barrier 2'
    shows out.svg "$1" relax 'relax [OpenMP]'
}

@test "a body is named after its function" {
    has_bodies main "$MPICC" regions.c
}

@test "also with a Clang that leaves the function out of the symbol" {
    echo 'int main(void) { return 0; }' | clang -fopenmp -xc - || skip "no Clang with OpenMP"
    OMPI_CC=clang MPICH_CC=clang has_bodies main "$MPICC" regions.c
}

@test "and in Fortran" {
    need_fortran 'use mpi'
    has_bodies regions "$MPIFC" regions.f90
}
