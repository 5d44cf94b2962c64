#!/usr/bin/env bats
# The places in which memory grows.
load helpers

setup_file() {
    build without_perf.c
    build hoard.c
}

@test "a leak is named with its place, and memory that is freed again is not" {
    run -0 timeout 60 oddrank run -o out -- "$MPIEXEC" -n 2 "$BATS_FILE_TMPDIR/hoard" 5 4,4 40
    says 'Rank 1 seems to leak memory' 'Note: Rank 0 seems to leak memory'
    [[ $output != *renew_scratch* ]]
    need_perf
    says 'first touched in remember (hoard.c:'
    oddrank report --json out >json
    holds '.findings[0] | .rule == "memory-leak" and .ranks == "1" and .since_ns > 0 and
        (.values.bytes_per_second | . > 30e6 and . < 50e6)' json
}
