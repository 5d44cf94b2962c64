#!/usr/bin/env bats
# Spawned and connected jobs share their progress.
load helpers

export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo

# 300 steps take at least 6 s.
setup_file() {
    compile family.c
    export family=$BATS_FILE_TMPDIR/family
    cd "$BATS_FILE_TMPDIR" || return
    launch 1 "$family" spawn 1 1 >/dev/null 2>&1 || return 0
    export can_spawn=yes
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage begin "stuck-$storage" --timeout 3 -- \
            "$MPIEXEC" -n 1 "$family" spawn 1 0
    done
    begin chain --timeout 3 -- "$MPIEXEC" -n 1 "$family" spawn 2 300
    ODDRANK_STORAGE=snapshots ODDRANK_TIMEOUT=3 ODDRANK_DIR=out begin_command preloaded \
        timeout 60 env LD_PRELOAD="$RECORDER" "$MPIEXEC" -n 1 "$family" spawn 1 300
    ODDRANK_TIMEOUT=3 begin_command unseen record out 1 "$family" spawn 1 300
}

setup() {
    [[ $can_spawn ]] || skip "this MPI cannot spawn here"
    cd "$BATS_TEST_TMPDIR" || return
}

@test "the calls of one rank of a grandchild keep all three jobs alive" {
    ended chain 0
    [[ $(count_lines FINISHED) == 3 ]]
}

@test "a child keeps its parent alive under a plain preload, with snapshots" {
    ended preloaded 0
    [[ -z $output ]]
}

@test "a parent that cannot see its child warns, and is not ended" {
    ended unseen 0
    says 'cannot end this job'
}

@test "a family that is all stuck is ended" {
    for storage in mapped snapshots; do
        ended "stuck-$storage" 124
        says 'HUNG: ' 'Rank 1 ('
    done
}

@test "a job waits for one that it has connected to, but not for a stranger" {
    local server_program
    server_program=$(dirname "$(command -v "$MPIEXEC")")/ompi-server
    [[ $MPI_FAMILY == openmpi && -x $server_program ]] || skip "needs Open MPI 4's ompi-server"
    export ODDRANK_TIMEOUT=3
    TEST_MARK=$PWD "$server_program" --no-daemonize --report-uri server 3>&- &
    eventually test -s server
    local options=(--ompi-server file:server -x LD_PRELOAD="$RECORDER" -x ODDRANK_DIR=out "$family")
    launch 1 "${options[@]}" accept 0 400 &
    local server=$!
    launch 1 "${options[@]}" connect 0 0 &
    local client=$!
    run -124 launch 1 "${options[@]}" spawn 1 0
    kill -0 "$server"
    wait "$server"
    wait "$client"
}
