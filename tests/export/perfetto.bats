#!/usr/bin/env bats
# The export for Perfetto. tests/report/fabricate_course.c says what happens when.
load ../common
load ../cstg/helpers

setup_file() {
    export JOB=$BATS_FILE_TMPDIR/job
    "$BUILD_DIR/tests/report/fabricate_course" --crash "$JOB" 8 40
}

# trace SOURCE OPTION...: writes `out`, and its events as lines to `events`.
trace() {
    oddrank export --format perfetto -o out "$@" &&
        /usr/bin/python3 "$BATS_TEST_DIRNAME/read_trace.py" out >events
}

# has START...: an event starts so.
has() {
    local start
    for start; do
        cut -c "1-${#start}" events | grep -xF -- "$start" >/dev/null || fail "no $start" || return
    done
}

@test "each window gives counters, and slices as long as its paths' times" {
    trace "$JOB"
    has 'Rank 0|% of time in MPI|0.000|10' 'Rank 1|% of time in MPI|20.000|70' \
        'Rank 1|Per second: calls|3.000|120' 'Rank 1|Per second: calls|40.000|0' \
        'Rank 3|Resident bytes|2.000|1e+08' \
        'Rank 5|Shares of time outside MPI|20.000|0.667|rebuild"\x1b|ns=666666688|stack=main (heat.c:3) > ' \
        'Rank 5|Shares of time outside MPI|20.667|0.200|relax|' \
        'Rank 5|Shares of time in MPI|20.000|0.033|MPI_Allreduce|ns=33333334|calls=8|' \
        'Rank 2|Shares of memory growth|4.000|1.000|remember|bytes=5000000|'
}

@test "last calls have arguments and stacks, and one in progress runs to the last sign of life" {
    trace "$JOB" --ranks 1,5
    lines_are "$(grep 'Rank 1|Last calls' events | cut -d'|' -f3-)" \
        '40.000|0.000|MPI_Send|arguments=to 1, tag 7, 80 B|stack=main (heat.c:3) > halo (heat.c:13) > MPI_Send' \
        '40.000|2.000|MPI_Barrier|arguments=#1|stack=main (heat.c:3) > MPI_Barrier|in_progress=True'
    has 'Rank 5|Ending|40.000|0.000|crashed with SIGFPE in check (heat.c:14)'
    lines_are "$(grep -o '^Rank [0-9]*' events | uniq)" 'Rank 1' 'Rank 5'
}

@test "the job has its rate of steps, and its findings at their onsets" {
    trace "$JOB" --ranks 1
    has 'Job|Per second: steps|2.000|24' 'Job|Per second: steps|25.000|8'
    grep -qE '^Job\|Findings\|(19\.9|20\.0)[0-9]*\|0.000\|slowdown\|summary=.*\|ranks=5$' events
}

@test "a merged profile gives the same trace" {
    trace "$JOB"
    mv out records
    oddrank merge -o job.profile "$JOB"
    trace job.profile
    cmp records out
}

@test "records without windows have their last calls, on one axis" {
    "$BUILD_DIR/tests/report/fabricate_course" --crash old 4 0
    trace old
    has 'Rank 0|Last calls of thread 1000|0.000|2.000|MPI_Barrier' \
        'Rank 1|Last calls of thread 1001|1.000|2.000|MPI_Barrier'
    run -1 grep Shares events
}

@test "an error leaves the earlier trace" {
    echo earlier >out
    refuses 'perfetto takes no --metric' oddrank export --format perfetto --metric time -o out "$JOB"
    refuses 'no readable record of rank 9' oddrank export --format perfetto --ranks 9 -o out "$JOB"
    refuses 'out: cannot write' bash -c 'trap "" XFSZ; ulimit -f 8; exec "$@"' - \
        oddrank export --format perfetto -o out "$JOB"
}
