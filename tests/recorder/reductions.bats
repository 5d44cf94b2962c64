#!/usr/bin/env bats
# The numbers that are kept of small reductions.
load ../common
load helpers

setup_file() {
    compile reductions.c -lm
    compile show_reductions.c -I"$SOURCE_DIR"
}

# kept RANK
kept() {
    "$BATS_FILE_TMPDIR/show_reductions" records/*/rank-"$1".*
}

@test "numbers of each kind are kept as doubles" {
    record records 2 "$BATS_FILE_TMPDIR/reductions" kinds
    lines_are "$(kept 1)" '1 1 -3 -> 1 -6 same 0 0' '2 -1 -> -1 same 0 0' \
        '3 1.84467e+19 -> 1.84467e+19 same 0 0' '4 1 -> 0 same 0 0' \
        '5 0.25 -1e+30 -> 0.5 -2e+30 same 0 0' '6 -1.5 -> -3 same 0 0' '7 1 2 -> 2 4 same 0 0' \
        '8 1.5 1 -1 1 -> 0.5 0 -1 1 same 0 0' '9 1 2 3 4 -> 2 4 6 8 same 0 0 gave nan at 9'
    has_lines "$(kept 0)" '9 1 2 3 4 -> 2 4 6 8 same 0 0 got nan at 9'
}

@test "each form of reduction keeps the sides that it has, and counts repeats" {
    record records 2 "$BATS_FILE_TMPDIR/reductions" forms
    lines_are "$(kept 0)" '1 1 -> 3 same 0 0' '2 7 -> 14 same 0 0' '3 1 -> 1 same 0 0' \
        '4 1 -> same 0 0' '5 1 -> 2 same 0 0' '15 1 -> 1 same 9 9'
    lines_are "$(kept 1)" '1 2 -> 3 same 0 0' '2 7 -> same 0 0' '3 2 -> 3 same 0 0' \
        '4 2 -> 1 same 0 0' '5 2 -> 2 same 0 0' '15 1 -> 1 same 2 9'
}

@test "a site that repeats itself still notices each change" {
    record records 2 "$BATS_FILE_TMPDIR/reductions" habits
    lines_are "$(kept 0)" '40 30 -> 60 same 9 9' '80 5 -> 10 same 1 1' '120 7 -> 14 same 1 1' \
        '160 30 5 -> 60 10 same 1 1' '200 30 -> nan same 9 1 got nan at 199' \
        '240 -19 -> -38 same 1 1' '280 5 -> same 39 0'
    has_lines "$(kept 1)" '200 nan -> nan same 1 1 gave nan at 199' '280 5 -> 10 same 39 0'
    local unlocked
    unlocked=$(kept 0)
    rm -r records
    record records 2 "$BATS_FILE_TMPDIR/reductions" habits threads
    equal "$(kept 0)" "$unlocked"
}

@test "a persistent reduction is read at each start" {
    run -0 record records 2 "$BATS_FILE_TMPDIR/reductions" persistent
    [[ $output == *'has them'* ]] || skip "this MPI has no persistent collectives"
    equal "$(kept 0)" '1 2 -> 4 same 0 0 got nan at 1'
    equal "$(kept 1)" '1 2 -> 4 same 0 0 gave nan at 1'
}

@test "reading numbers raises no floating-point exception" {
    equal "$(record records 1 "$BATS_FILE_TMPDIR/reductions" quiet)" 'flags 0'
    lines_are "$(kept 0)" '1 nan -> nan same 0 0 gave nan at 1' \
        '2 nan -> nan same 0 0 gave nan at 2' '3 1.4013e-45 -> 1.4013e-45 same 0 0' \
        '4 9.22337e+18 -> 9.22337e+18 same 0 0'
}

@test "memory that the host cannot read is left alone" {
    equal "$(record records 1 "$BATS_FILE_TMPDIR/reductions" untouched)" \
        "$(launch 1 "$BATS_FILE_TMPDIR/reductions" untouched)"
    lines_are "$(kept 0)" '3 -> same 0 0 pending' '4 -> same 0 0'
}

@test "the latest sites get the room, but the first NaN stays" {
    record records 2 "$BATS_FILE_TMPDIR/reductions" crowd
    equal "$(kept 1 | wc -l)" 32
    has_lines "$(kept 1)" '3 nan -> nan same 1 1 gave nan at 2' '103 102 -> 204 same 0 0' \
        '73 72 -> 144 same 0 0'
}
