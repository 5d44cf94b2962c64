#!/usr/bin/env bats
load helpers

@test "all is well, and nothing is left behind" {
    mkdir bin work
    ln -s "$(command -v "$MPIEXEC")" bin/mpirun
    PATH=$PWD/bin:$PATH TMPDIR=$PWD/work TEST_MARK=$PWD run -0 oddrank doctor -o work/new/out
    [[ $(($(count_lines '^ok ') + $(count_lines '^absent '))) == "${#lines[@]}" && -z $(ls -A work) ]]
    says libunwind 'blocked threads' 'running threads' 'draws pdf'
    nothing_is_left
}

@test "another MPI, a bad folder and a lack of timers are each found" {
    local other='HYDRA build details:'
    [[ $MPI_FAMILY == openmpi ]] || other='mpirun (Open MPI) 4.1.4'
    printf '#!/bin/sh\necho "%s"\n' "$other" >mpirun
    chmod +x mpirun
    PATH=$PWD:$PATH run -1 bash -c 'ulimit -i 0; oddrank doctor -o mpirun/out'
    says 'FAILED MPI' MPICC 'FAILED output folder' 'FAILED running threads' 'ok blocked threads'
}

@test "it tells the kind of storage" {
    ODDRANK_STORAGE=snapshots run oddrank doctor
    says 'oddrank-out takes snapshots' 'ok blocked threads' 'ok running threads'
}

@test "a recorder that cannot be loaded is found" {
    mkdir -p tools pmpi/.libs
    cp "$BUILD_DIR/tools/oddrank" tools
    echo damaged >pmpi/.libs/liboddrank.so
    run -1 tools/oddrank doctor
    says 'FAILED recorder' 'cannot be preloaded' 'untried libunwind' 'ok Graphviz'
}
