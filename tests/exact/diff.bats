#!/usr/bin/env bats
# The reading commands on two runs of one program.
load helpers

setup_file() {
    compile_plain grid.cpp -fopenmp -Wl,--as-needed
    cd "$BATS_FILE_TMPDIR" || return
    exact -o small -a footprint,functions --own-code grid 1024
    exact -o large -a footprint,functions --own-code grid 4096
    exact -o other -a footprint --block-size 7 --own-code grid 1024
}

# compared GOOD BAD FILTER
compared() {
    oddrank diff --json "$BATS_FILE_TMPDIR/$1" "$BATS_FILE_TMPDIR/$2" >diff.json
    holds "$3" diff.json
}

@test "a diff says which function and which footprint changed" {
    compared small large '(.differs | not) and
        (.functions[0] | .function == "Grid::fill(long)" and .ranks == "0" and .bad.calls == 1 and
            .bad.data_bytes - .good.data_bytes == 24576 and
            .bad.instructions > 3.9 * .good.instructions) and
        any(.functions[]; .function == "main" and .bad.heap_bytes - .good.heap_bytes == 24576) and
        (.footprint[0] | .bad.data_blocks - .good.data_blocks | . >= 380 and . <= 388)'
    compared large small '.functions[0] | .bad.data_bytes - .good.data_bytes == -24576'
    run -0 oddrank diff "$BATS_FILE_TMPDIR"/{small,large}
    [[ $output == *'The footprint changed on rank 0: data blocks '* ]]
    grep -E '^  rank 0, Grid::fill: +instructions [0-9,]+, was' <<<"$output"
}

@test "a diff says when nothing changed, and what it could not compare" {
    compared small small '.functions == [] and .footprint == [] and (.summary | test("No function"))'
    compared small other '(has("footprint") or has("functions") | not) and
        (.notes[0] | test("Footprints .* sizes of blocks")) and (.notes[1] | test("only one run"))'
}

@test "a function is found by its last name, and namesakes are told apart" {
    run -0 oddrank report --function fill "$BATS_FILE_TMPDIR/small"
    [[ ${lines[0]} == 'Grid::fill(long)' ]]
    run -0 oddrank report --function step "$BATS_FILE_TMPDIR/small"
    [[ ${lines[0]} == 'step(long*)' ]]
    run -2 oddrank report --function 'step [OpenMP]' "$BATS_FILE_TMPDIR/small"
    [[ $output == *'2 functions are called "step [OpenMP]"'*grid.cpp:*grid.cpp:* ]]
}

@test "tracerSum weighs a function profile by instructions" {
    tracerSum -T dot "$BATS_FILE_TMPDIR/small" graph
    grep -F 'metric="instructions"' graph.dot
}
