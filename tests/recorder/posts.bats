#!/usr/bin/env bats
# Most of a dense row of MPI_Isend reads no clock, and yet leaves its counts, time and evidence.
load ../common
load helpers

setup_file() {
    compile posts.c
    compile slow_posts.c -shared -fPIC -ldl
}

# record_posts sleep|die
record_posts() {
    launch 1 env LD_PRELOAD="$RECORDER $BATS_FILE_TMPDIR/slow_posts" ODDRANK_DIR=out \
        ODDRANK_STORAGE=mapped "$BATS_FILE_TMPDIR/posts" "$1"
}

# time_under FUNCTION
time_under() {
    arrows out time | awk -v name="$1" '$1 == "main" && $2 == name { print $3 }'
}

@test "counts are exact, the timed posts stand for the rest, and a long one counts once" {
    local start=$SECONDS
    record_posts sleep
    has_lines "$(totals out calls)" 'MPI_Isend 100000'
    has_lines "$(totals out bytes)" 'MPI_Isend 400000'
    # Each takes at least 400 ns.
    (($(time_under spinning) > 50000 * 400 * 9 / 10))
    (($(time_under stalling) > 990000000 && $(time_under stalling) < (SECONDS - start + 1) * 10 ** 9))
}

@test "a rank that is killed within a row is seen in its call, after the others in order" {
    run ! record_posts die
    has_lines "$(totals out calls)" 'MPI_Isend 49991'
    run oddrank report --json --ranks 0 out
    jq -e '.details[0].threads[0].last_calls | length > 2 and
        (.[-1] | .end_ns == null and (.arguments | contains("tag 3"))) and
        all(.[:-1][]; .end_ns >= .start_ns) and (map(.start_ns) | . == sort)' <<<"$output"
}
