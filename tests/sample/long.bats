#!/usr/bin/env bats
# The default rate falls in a long run.
load helpers

setup_file() {
    build show.c
    build without_perf.c
    build aged.c
}

# 1.6 s are 9 to 12 samples of 14 to 18 periods. The new thread has the full rate.
has_fewer_samples_of_the_same_total() {
    equal "$(shown weight)" 16
    read_samples
    within "$(samples_in late)" 100 200
    within "$(samples_in newcomer)" 15 45
    within "$(shown aged spared-samples | sort -n | tail -n 1)" 80 190
    oddrank report --json out | jq -e '.samples | .total - .taken > 80 and .taken > 60'
}

@test "the clock's samples get fewer and heavier, and a span knows its weight" {
    need_perf
    sampled '' aged
    has_fewer_samples_of_the_same_total
    tracerSum -T dot --metric wall-time out whole
    grep -q 'sample_weight=16' whole.dot
    tracerSum -T dot --from 50 --to 50.5 out early
    lacks sample_weight early.dot
}

@test "so do the timer's" {
    sampled '' "$BATS_FILE_TMPDIR/without_perf" -- aged ticks
    equal "$(shown sampling)" 'timer 10000000'
    has_fewer_samples_of_the_same_total
}

@test "a rate that is given stays" {
    sampled 100 aged early
    equal "$(shown weight)" 0
}

@test "the rate is lowest within a minute, and keeps step with no loop" {
    build schedule.c
    "$BATS_FILE_TMPDIR/schedule"
}

@test "heavy samples still tell evenly how much of each heartbeat was computing" {
    build fading.c
    "$BATS_FILE_TMPDIR/fading"
}
