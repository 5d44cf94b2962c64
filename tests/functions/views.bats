#!/usr/bin/env bats
# The report, the graphs and the partitions.
load helpers

setup_file() {
    compile_plain kernels.c -O0 -Wl,-z,now
    profile kernels
}

@test "the report has the table, alone and with callees" {
    run -0 oddrank report "$OUT"
    grep -E '% +1,002 +11 B +0 B +0 B +519 KiB +24.9% +0.0% +sweep$' <<<"$output"
    grep -E ' 518 KiB .* greedy$' <<<"$output"
}

@test "one function comes with its source, and the lines that never ran" {
    need_decoder
    run -0 oddrank report --function choose "$OUT"
    grep -E 'never ran +[0-9]+ +unreached\(\);' <<<"$output"
    grep -E '^ +50 +[0-9]+ +return 1;' <<<"$output"
    grep -E '^ +100 +main$' <<<"$output"
}

@test "tracerSum draws the dynamic call graph" {
    tracerSum -T dot --metric instructions "$OUT" graph
    grep -E '"modest[^"]*" *-> *"sweep.*label="?401000\b' graph.dot
}

@test "the static call graph has the calls that were not made, and those through pointers" {
    need_decoder
    oddrank export --format callgraph -o graph.dot "$OUT"
    edges graph.dot >found
    grep -x 'modest sweep 1000 solid' found
    grep -x 'choose unreached 0 dashed' found
    grep -x 'unreached puts 0 dashed' found
    grep -x 'ask getppid 3 solid' found
    grep -x 'main partly 1 dotted' found
    grep -F 'unreached\nnever called' graph.dot
    oddrank export --format callgraph --function greedy -o graph.dot "$OUT"
    [[ $(edges graph.dot | sort | xargs) == \
        'greedy modest 1 solid greedy sweep 1 solid modest sweep 1000 solid' ]]
}

@test "a function's cold part belongs to it, whether it ran or not" {
    need_decoder
    compile_plain cold.c -O2
    nm "$BATS_FILE_TMPDIR/cold" | grep -q 'pick\.cold' || skip 'the compiler made no cold part'
    exact -o out -a functions cold
    oddrank export --format callgraph -o graph.dot out
    [[ $(grep -c 'label="pick' graph.dot) == 1 && $(grep -c 'label="main' graph.dot) == 1 ]]
    edges graph.dot >found
    grep -x 'pick rare 1 solid' found
    grep -x 'main abort 0 dashed' found
}

@test "the control-flow graph has every block, and how often each edge was taken" {
    need_decoder
    local rounds=$((16 + 8192 + 1000 * 100))
    flows() {
        oddrank export --format cfg --function "$1" -o graph.dot "$OUT"
        # shellcheck disable=SC2016 # It is gvpr's.
        gvpr 'E { printf("%s>%s:%s\n", $.tail.runs, $.head.runs, $.label) }' graph.dot |
            LC_ALL=C sort | xargs
    }
    [[ $(flows sweep) == "$rounds>1002:1002 $rounds>$rounds:$((rounds - 1002))" ]]
    [[ $(flows partly) == '0>1:0 1>0:0 1>1:1' ]]
    [[ $(flows choose) == *'100>25:25 100>75:75 25>100:25 75>100:75' ]]
    dot -Tsvg graph.dot >/dev/null
}

@test "a partition is the largest subtree that fits" {
    oddrank partition --json "$OUT" >found
    equals '[262144,["main","greedy","modest"],6400]' \
        '[.budget, (.partitions[0] | [.stack[].function], .data_bytes)]' found
    local bytes
    bytes=$(jq '.partitions[0].bytes' found)
    equals '"modest"' '.partitions[0].function' <(oddrank partition --json --budget "$bytes" "$OUT")
    equals '["main","greedy","modest","sweep"]' '[.partitions[0].stack[].function]' \
        <(oddrank partition --json --budget $((bytes - 1)) "$OUT")
    run -0 oddrank partition --budget 1MiB "$OUT"
    [[ ${lines[1]} == *'% main' && $output == *'Needs system calls: '*getppid* ]]
    run -0 oddrank partition --budget 1 "$OUT"
    [[ $output == '0 call subtrees fit 1 B'* ]]
}

@test "a stripped program keeps its figures and its graphs" {
    need_decoder
    strip -o bare "$BATS_FILE_TMPDIR/kernels"
    local address
    address=bare+0x$(nm "$BATS_FILE_TMPDIR/kernels" | sed -n 's/^0*\(.*\) T partly$/\1/p')
    exact -o out -a functions ./bare
    equals '[16,6]' '.alone | [.code_bytes, .code_ran_bytes]' \
        <(oddrank report --json --function "$address" out)
    oddrank export --format callgraph -o graph.dot out
    edges graph.dot | grep -x 'bare+0x[0-9a-f]* puts 0 dashed'
    rm bare
    run -2 oddrank export --format cfg --function "$address" -o gone.dot out
    [[ $output == *'bare: not found, or changed since the run'* && ! -e gone.dot ]]
}

@test "bad requests get a clear error" {
    local budget
    for budget in 0 -1 1.5M 12kg '' 99999999999999999999; do
        run -2 oddrank partition --budget="$budget" "$OUT"
        [[ $output == *'is not a size'* ]]
    done
    run -2 oddrank report --function unreached "$OUT"
    [[ $output == *'no function "unreached" was called'* ]]
    run -2 oddrank export --format cfg -o graph.dot "$OUT"
    [[ $output == *'needs --function'* ]]
    run -2 oddrank partition "$SOURCE_DIR/tests/io/format-1"
    [[ $output == *'has no function profile'* ]]
}
