#!/usr/bin/env bats
# The settings of sampling, and those that a record keeps.
# shellcheck disable=SC2154 # bats sets stderr.
load helpers

setup_file() {
    build show.c
    build without_perf.c
    "$MPICC" -o "$BATS_FILE_TMPDIR/ring" "$SOURCE_DIR/tests/recorder/programs/ring.c"
}

# is_refused TEXT OPTION...
is_refused() {
    run -2 oddrank run -o out "${@:2}" touch started
    [[ $output == *"$1"* && ${#lines[@]} == 1 && ! -e started && ! -e out ]]
}

@test "a record keeps the OpenMP and MPI settings, and no key" {
    record out 1 OMP_PROC_BIND=spread MKL_NUM_THREADS=3 UCX_TLS=sm OTHER=hidden \
        FI_PSM2_UUID=hidden UCX_AUTH_KEY=hidden MPICH_Token=hidden "$BATS_FILE_TMPDIR/ring"
    run -0 shown setting
    has_lines "$output" OMP_PROC_BIND=spread MKL_NUM_THREADS=3 UCX_TLS=sm
    run -1 grep -aE 'hidden|precondition|_uri|PMIX_' out/*/rank-0.rec
}

@test "the launcher's own settings are left out, so two runs have the same" {
    record out 2 OMP_NUM_THREADS=1 "$BATS_FILE_TMPDIR/ring"
    shown setting >first
    grep -x OMP_NUM_THREADS=1 first
    rm -r out
    record out 2 OMP_NUM_THREADS=1 "$BATS_FILE_TMPDIR/ring"
    equal "$(shown setting)" "$(cat first)"
}

@test "oddrank run refuses a bad setting before it starts anything" {
    is_refused 'no event "NO_SUCH_EVENT"' --sample NO_SUCH_EVENT@1000
    is_refused 'a rate from 1 to 10000' --sample 0
    is_refused 'a rate from 1 to 10000' --sample 10001
    is_refused 'a rate from 1 to 10000' --sample perf::PAGE-FAULTS
    is_refused 'whole number' --sample perf::PAGE-FAULTS@-1
    is_refused 'at least 100000' --sample perf::TASK-CLOCK@10
    ODDRANK_SAMPLE=fast is_refused '"fast"'
    is_refused 'silent-loads' --watch everything
    is_refused 'needs samples' --watch dead-stores --sample off
    is_refused 'percentage' --tolerance 101
}

@test "the precise events have both of their names on each of Intel's server processors" {
    [[ $(uname -m) == x86_64 ]] || skip 'they are events of x86 processors'
    cc -D_GNU_SOURCE -I"$SOURCE_DIR" -I"$BUILD_DIR" -o encode "$BATS_TEST_DIRNAME/programs/encode.c" \
        "$BUILD_DIR/plugin/.libs/libchoices.a" -ldl
    for pmu in snb_ep ivb_ep hsw_ep bdw_ep skx clx icx spr; do
        export LIBPFM_FORCE_PMU=$pmu
        [[ $(./encode INST_RETIRED:ANY_P@5M) == c0 ]] || skip "this libpfm4 does not know $pmu"
        run -0 ./encode MEM_{UOPS,INST}_RETIRED:ALL_{STORES,LOADS}@5M "$pmu::mem_uops_retired.all_stores@5M"
        equal "$pmu ${lines[*]}" "$pmu 82d0 81d0 82d0 81d0 82d0"
    done
    [[ $(./encode MEM_UOPS_RETIRED:NONE@5M) == *'no event "MEM_UOPS_RETIRED:NONE"'* ]]
}

@test "its settings reach the ranks" {
    # shellcheck disable=SC2016 # The rank expands them.
    GLIBC_TUNABLES=glibc.malloc.check=0 run -0 --separate-stderr timeout 60 \
        oddrank run -o out --sample ' 2k ' --watch WP_DEADSPY --tolerance 0.5 -- \
        "$MPIEXEC" -n 1 sh -c 'echo "$GLIBC_TUNABLES"; exec "$0"' "$BATS_FILE_TMPDIR/ring" </dev/null
    [[ ${lines[0]} == glibc.cpu.x86_rep_stosb_threshold=*:glibc.malloc.check=0 ]]
    [[ $(shown sampling) == *' 500000' ]]
    has_lines "$(shown setting)" ODDRANK_WATCH=WP_DEADSPY ODDRANK_TOLERANCE=0.5
}

@test "the recorder warns of an unknown event, and samples the clock" {
    run -0 --separate-stderr record out 1 ODDRANK_SAMPLE=NO_SUCH_EVENT@5 "$BATS_FILE_TMPDIR/ring"
    [[ $(warnings "$stderr") == 1 && $stderr == *'no event "NO_SUCH_EVENT"'* ]]
    [[ $(shown sampling) == *' 10000000' ]]
}

@test "the doctor says how to get perf, and its absence is no failure" {
    run "$BATS_FILE_TMPDIR/without_perf" oddrank doctor
    grep -E '^absent +perf .*perf_event_paranoid.*timer' <<<"$output"
    equal "$(grep -cE '^absent +(hardware events|precise events|watchpoints) ' <<<"$output")" 3
    need_perf
    run oddrank doctor
    grep -E '^ok +perf ' <<<"$output"
}
