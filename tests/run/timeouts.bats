#!/usr/bin/env bats
# When `oddrank run` ends a job, and when it must not.
# shellcheck disable=SC2016 # The scripts expand their own variables.
load helpers

setup_file() {
    let_ranks_doze
    compile job.c
    export job=$BATS_FILE_TMPDIR/job
    local mock=$BUILD_DIR/tests/run/mock_job
    cd "$BATS_FILE_TMPDIR" || return
    cat >mpirun <<'END'
#!/bin/sh
trap '' TERM
(setsid sleep 100 &)
env --default-signal=TERM "$MPIEXEC" "$@"
sleep 100
END
    cat >mpiexec <<'END'
#!/bin/sh
"$MPIEXEC" "$@"
sleep 1.5
echo tidied
END
    chmod +x mpirun mpiexec

    begin one-stopped --timeout 2 -- ../mpirun -n 2 "$job" stop
    begin all-stopped --timeout 2 -- "$MPIEXEC" -n 2 "$job" all-stop
    begin tidy --timeout 2 -- ../mpiexec -n 1 "$job" hang
    begin crashed --timeout 2 -- ../mpirun -n 1 "$job" crash
    ODDRANK_STORAGE=mapped begin mapped --timeout 2 -- "$MPIEXEC" -n 2 "$job" work 7
    ODDRANK_STORAGE=snapshots begin snapshots --timeout 2 -- "$MPIEXEC" -n 2 "$job" work 7
    begin two-jobs --timeout 2 -- sh -c \
        '$MPIEXEC -n 1 "$job" work 7 & sleep 0.5; $MPIEXEC -n 1 "$job" hang; wait'
    begin interlude --timeout 1 -- sh -c '$MPIEXEC -n 1 "$job" fine; sleep 7'
    begin unseen --timeout 1 -- "$MPIEXEC" -n 2 \
        sh -c 'ODDRANK_DIR=$ODDRANK_DIR${OMPI_COMM_WORLD_RANK#0}${PMI_RANK#0} exec "$job" nap 6'
    begin minute -- "$mock" 4 4
    begin large --timeout 30 -- "$mock" 1000 2 busy
}

@test "a job in which one rank progresses is never ended, with mapped records" {
    ended mapped 0
    says 'done' FINISHED
}

@test "a job in which one rank progresses is never ended, with snapshots" {
    ended snapshots 0
    says 'done' FINISHED
}

@test "a script's stalled job does not take one that progresses with it" {
    ended two-jobs 124
    says FINISHED HUNG
}

@test "a script may take its time between jobs" {
    ended interlude 0
}

@test "ranks that cannot see each other warn, and are never ended" {
    ended unseen 0
    says 'cannot end this job' 'done'
}

@test "nothing is left of a stopped rank, a deaf launcher and its orphan" {
    ended one-stopped 124
    says 'HUNG: ' 'Rank 1 ('
}

@test "a job whose ranks are all stopped is ended" {
    ended all-stopped 124
    says 'no rank has made progress for 2 s' 'HUNG: ' 'all were stopped'
    run -1 oddrank report out
    says 'HUNG: ' 'all were stopped'
}

@test "a launcher may tidy up after a timeout" {
    ended tidy 124
    says tidied 'HUNG: '
}

@test "a launcher that hangs after a crash is ended" {
    ended crashed 124
    says 'CRASHED: SIGSEGV' 'their launcher is not'
}

@test "without a timeout, a minute's stall gets one verdict and the job goes on" {
    ended minute 0
    [[ $(count_lines 'the job goes on') == 1 && ${lines[0]} == *'HUNG: '*'Rank 3 '* ]]
}

@test "watching a job that progresses does not read all its ranks" {
    ended large 0
    ((lines[0] >= 0)) || skip "the kernel does not count reads"
    ((lines[0] > 0 && lines[0] < 50))
}
