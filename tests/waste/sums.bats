#!/usr/bin/env bats
# The sampled sums. tests/exact/sums.bats has the exact ones, of the same program.
load ../common
load helpers

setup_file() {
    cc -g -O1 -fno-inline -o "$BATS_FILE_TMPDIR/sums" "$BATS_TEST_DIRNAME/../exact/programs/sums.c"
    need_watchpoints sums
}

@test "samples name globals, heap blocks and loops" {
    watch dead-stores sums 100000
    oddrank report --json out | jq '.waste["dead-stores"]' >sums.json
    holds '[.arrays[] | select(.share > 0.02) | .variable // .allocated[-1].function] | sort ==
        ["main", "main", "other", "table"]' sums.json
    holds '.arrays[] | select(.variable == "other") | all(.pairs[]; .first[-1].function == "nested")' sums.json
    holds '.loops[0].function == "clear" and .lines[0].function == "clear"' sums.json
}

@test "a small block is named past the wrapper that allocates it" {
    compile wrapped.c -fno-inline
    watch dead-stores wrapped
    oddrank report --json out | jq '.waste["dead-stores"].arrays[0]' >array.json
    holds '.label | startswith("blocks allocated in main (wrapped.c:17)")' array.json
}
