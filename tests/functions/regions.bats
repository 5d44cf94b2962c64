#!/usr/bin/env bats
# OpenMP regions.
# shellcheck disable=SC2016 # The variables are jq's.
load helpers

setup_file() {
    compile_plain regions.c -O2 -fopenmp
    OMP_WAIT_POLICY=passive profile --own-code regions
}

@test "every thread's part of a region is under the function that starts it" {
    detail step
    equals '[30,30]' '[.callees[] | select(.function == "step [OpenMP]").calls]' function
    holds '.functions.table | (map(select(.function == "step [OpenMP]").alone.instructions) | add) as $bodies
        | .[] | select(.function == "step") | .with_callees.instructions >= .alone.instructions + $bodies' "$OUT.json"
    tracerSum -T dot --metric function_calls "$OUT" graph
    [[ $(grep -c -- '-> "step \[OpenMP\]"' graph.dot) == 1 ]]
    grep -F '"step" -> "step [OpenMP]"' graph.dot
}

@test "--own-code leaves out the runtime's work and its allocations" {
    equals '[]' '[.functions.table[].function | select(test("alloc|memalign"))]' "$OUT.json"
    figure main .with_callees.heap_bytes 0
    figure GOMP_parallel '[.calls, .with_callees.instructions]' '[20,0]'
}

@test "--function takes the names that the table prints" {
    oddrank report "$OUT" | grep -o 'step \[OpenMP\].*' | sort -u >names
    [[ $(wc -l <names) == 2 ]]
    while read -r name; do
        detail "$name"
        equals '["step"]' '[.callers[].function]' function
    done <names
}

@test "the static call graph leads to regions, whether they ran or not" {
    need_decoder
    oddrank export --format callgraph -o graph.dot "$OUT"
    edges graph.dot >found
    [[ $(grep -cxF 'step step [OpenMP] 30 solid' found) == 2 ]]
    grep -xF 'reset reset [OpenMP] 0 dashed' found
}
