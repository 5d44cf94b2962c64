#!/usr/bin/env bats
# A job that communicates for ever.
load helpers

@test "an endless loop outlives --timeout, is told once, and is ended by --loop-timeout" {
    compile circles.c
    TEST_MARK=$PWD run -124 supervised --timeout 3 --loop-timeout 7 -- \
        "$MPIEXEC" -n 2 "$BATS_FILE_TMPDIR/circles"
    nothing_is_left
    # On a loaded machine, the first look may come only after the time is up.
    (($(count_lines '^oddrank: RUNNING: going round in circles') <= 1))
    [[ $output == *'has gone round in circles for 7 s or more, so it is ended'* ]]
    [[ $output == *'HUNG: going round in circles'*'Rank 1 first put a NaN'* ]]
    verdict_is '.outcome == "hung" and .suspects[0].rank == 1 and
        (.findings[0] | .rule == "endless-loop" and .values.lasted_ns > 0 and .since_ns > 0)'
}

@test "a spin on an atomic outlives --timeout, and --loop-timeout names the lock's holder" {
    compile spin_lock.c
    TEST_MARK=$PWD run -124 supervised --timeout 2 --loop-timeout 5 -- \
        "$MPIEXEC" -n 2 "$BATS_FILE_TMPDIR/spin_lock"
    nothing_is_left
    says 'has gone round in circles for 5 s or more' 'MPI_Fetch_and_op in acquire (spin_lock.c:8)'
    verdict_is '.outcome == "hung" and [.suspects[].rank] == [1] and
        (.findings[0] | .rule == "endless-loop" and .since_ns > 0)'
}

@test "a bad --loop-timeout is refused" {
    run -2 supervised --loop-timeout soon -- true
    [[ $output == *'the loop timeout "soon" is not a number of seconds'* ]]
}
