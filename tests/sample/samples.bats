#!/usr/bin/env bats
# Samples fall where the CPU time goes.
# shellcheck disable=SC2154 # bats sets stderr.
load helpers

setup_file() {
    build show.c
    build without_perf.c
    build workers.c -fopenmp
}

# The workers compute for 100, 300 and 200 ms.
has_samples_at_1000_hz() {
    read_samples
    within "$(samples_in light)" 40 160
    within "$(samples_in heavy)" 170 400
    (($# == 0)) || within "$(samples_in "$1")" 100 280
}

@test "pthreads are sampled by their CPU time, even one that blocks all signals" {
    need_perf
    sampled 1000 workers pthreads
    equal "$(shown sampling)" 'clock 1000000'
    has_samples_at_1000_hz masked
}

@test "so are OpenMP threads" {
    OMP_WAIT_POLICY=passive sampled 1000 workers openmp
    has_samples_at_1000_hz
}

@test "so are threads that were made, and blocked all signals, before MPI_Init" {
    record out 1 ODDRANK_SAMPLE=1000 "$BATS_FILE_TMPDIR/workers" early
    has_samples_at_1000_hz
}

@test "by default at 100 Hz, where threads that compute for half a period get their share" {
    sampled '' workers brief
    [[ $(shown sampling) == *' 10000000' ]]
    read_samples
    within "$(samples_in brief)" 40 160
}

@test "where perf is forbidden a timer serves, in silence" {
    run -0 sampled 1000 "$BATS_FILE_TMPDIR/without_perf" -- workers ticks
    equal "$output$(shown sampling)" 'timer 1000000'
    has_samples_at_1000_hz masked
}

@test "an ordinary user is sampled, with perf and without" {
    ((EUID == 0)) || skip 'all tests here run as one'
    local folder become=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${become[@]}" true || skip 'there is no other user'
    folder=$(mktemp -d /tmp/oddrank-user.XXXXXX)
    cp "$RECORDER" "$BATS_FILE_TMPDIR"/{workers,without_perf,show} "$folder"
    chmod -R a+rwX "$folder"
    cd "$folder"
    for wrapper in env ./without_perf; do
        # The work is measured by the clock that takes the samples.
        local work=ticks
        [[ $wrapper != env ]] || work=pthreads
        RECORDER=$folder/liboddrank.so BATS_FILE_TMPDIR=$folder \
            sampled 1000 "${become[@]}" "$wrapper" -- workers "$work"
        equal "$(stat -c %u out)" 65534
        has_samples_at_1000_hz masked
    done
    equal "$(shown sampling)" 'timer 1000000'
    rm -r "$folder"
}

@test "off takes no samples" {
    sampled off workers pthreads
    equal "$(shown sampling)" 'none 0'
    equal "$(shown workers program-samples | sort -u)" 0
}

@test "a named event is counted" {
    need_perf
    sampled perf::PAGE-FAULTS@10 workers pages
    equal "$(shown sampling)" 'event 10'
    read_samples
    within "$(samples_in touch_pages)" 450 520
}

@test "its samples carry the address" {
    need_perf
    build addresses.c -I"$BUILD_DIR" "$SOURCE_DIR"/plugin/{sample/{event,source},support/{descriptors,files,dynamic,kept_files,private_library,slots,valgrind},runtime/tasks}.c -ldl
    within "$("$BATS_FILE_TMPDIR/addresses")" 990 1000
}

@test "a hardware counter is sampled" {
    run oddrank doctor
    [[ $output == *'ok       hardware events'* ]] || skip 'this machine has no hardware counters'
    sampled perf::CYCLES@1M workers pthreads
    equal "$(shown sampling)" 'event 1000000'
    read_samples
    (($(samples_in heavy) > $(samples_in light)))
}

@test "Witch's event is understood, and where it cannot be counted the clock is sampled" {
    [[ $(uname -m) == x86_64 ]] || skip 'it is an event of x86 processors'
    LIBPFM_FORCE_PMU=bdw_ep run -0 --separate-stderr \
        sampled MEM_UOPS_RETIRED:ALL_STORES@5M "$BATS_FILE_TMPDIR/without_perf" -- workers pages
    equal "$(warnings "$stderr")" 1
    [[ $stderr == *'cannot count the event'*'oddrank doctor'* ]]
    equal "$(shown sampling)" 'timer 10000000'
}

@test "samples on countless paths fill half the record at most, and still count" {
    ODDRANK_MAX_KB=256 run -0 sampled 1000 workers paths
    equal "$output" ''
    within "$(shown used)" 100000 $(((140 + 32) * 1024)) # with the timeline
    within "$(shown workers program-samples)" 200 450
    run -0 oddrank report out
    grep -E '^ +[2-9][0-9]\.[0-9]% .* \[unknown callers\]' <<<"$output"
}

@test "threads that come and go do not make the record grow" {
    sampled 1000 workers many
    within "$(shown ended threads)" 1 1500
    within "$(shown used)" 1 100000
}
