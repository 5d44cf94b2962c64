#!/usr/bin/env bats
# What a plain preload shows of a stall, with no `oddrank run`.
load helpers

setup_file() {
    let_ranks_doze
    compile job.c
    job=$BATS_FILE_TMPDIR/job
    export job
}

shows_all_threads() {
    run oddrank report --full --ranks 0 out
    says spin_in_loop doze take_lock read_pipe fidget threads.c || return
    verdict_is '.groups[0].stack[0].function == "main"'
}

stacks_are_found_with() {
    compile threads.c -pthread "$1"
    TEST_MARK=$PWD record out 1 "$BATS_FILE_TMPDIR/threads" &
    eventually shows_all_threads
    touch release
    wait $!
}

@test "each thread shows its stack at -O0, and no sleep or read is cut short" {
    stacks_are_found_with -O0
}

@test "each thread shows its stack at -O2, and no sleep or read is cut short" {
    stacks_are_found_with -O2
}

is_known_alive_and_killed() {
    local blames='.suspects[0].rank == 2 and any(.suspects[0].stack[]; .function == "get_stuck")'
    TEST_MARK=$PWD ODDRANK_STORAGE=$1 record out 3 "$job" hang &
    eventually verdict_is ".outcome == \"running\" and $blames"
    eventually verdict_is ".outcome == \"hung\" and $blames" --timeout 1
    mkdir elsewhere
    cp -R out elsewhere
    (cd elsewhere && verdict_is ".outcome == \"running\" and $blames")
    kill_marked
    wait $! || true
    eventually verdict_is ".outcome == \"killed\" and $blames"
}

@test "mapped records name the rank while the job hangs, in a copy too, and after SIGKILL" {
    is_known_alive_and_killed mapped
}

@test "snapshots name the rank while the job hangs, in a copy too, and after SIGKILL" {
    is_known_alive_and_killed snapshots
}

is_ended_by_timeout() {
    TEST_MARK=$PWD ODDRANK_STORAGE=$1 ODDRANK_TIMEOUT=1 run ! record out 3 "$job" hang
    [[ $(count_lines 'no rank has made progress for 1 s') == 1 ]]
    verdict_is '.outcome == "hung" and .suspects[0].rank == 2'
    eventually nothing_is_left
}

@test "ODDRANK_TIMEOUT ends a hang, with mapped records" {
    is_ended_by_timeout mapped
}

@test "ODDRANK_TIMEOUT ends a hang, with snapshots" {
    is_ended_by_timeout snapshots
}

@test "groups with ever new tags take no memory, and their members agree on them" {
    compile tags.c
    ODDRANK_TIMEOUT=1 run ! record out 3 "$BATS_FILE_TMPDIR/tags" 17000
    [[ $output =~ grew\ ([0-9]+) ]]
    ((BASH_REMATCH[1] < 512))
    verdict_is '.suspects[0].rank == 2 and (.summary | contains("2 ranks had waited"))'
    run oddrank report out
    says 'Rank 0 waits for rank 2 in MPI_Barrier'
}
