#!/usr/bin/env bats
load helpers

setup_file() {
    compile_plain endings.c -static -pthread
}

# refuses TEXT ARGUMENT...: and leaves no record.
refuses() {
    run -2 oddrank "${@:2}"
    [[ $output == "oddrank: "*"$1"* && ${#lines[@]} == 1 && ! -e oddrank-out ]]
}

@test "the program's status is passed on, and Valgrind's settings do not matter" {
    VALGRIND_OPTS=--leak-check=full VALGRIND_LIB=/nowhere run -7 exact endings
    [ -z "$output" ]
    report_holds oddrank-out '.outcome == "finished" and .footprint[0].data_blocks > 0'
}

@test "a crash leaves its results and its place, also when a handler raises it again" {
    for how in fault handled; do
        run -139 exact -o $how -a footprint,dead-stores endings $how
        report_holds $how '.outcome == "crashed" and .footprint[0].data_blocks > 0 and has("waste") and
            ([.suspects[0].stack[].function][-2:] == ["main", "fault"])'
    done
}

@test "an instruction that Valgrind cannot run is named, and a deliberate trap is not" {
    run -132 exact -o out endings avx512
    [[ $output == *'oddrank: Valgrind cannot run the AVX-512 instruction 62 f1'*'endings.c:'* ]]
    [[ $output == *-march=x86-64-v3*'oddrank run --watch'*silent-loads* ]]
    report_holds out '.outcome == "crashed" and has("footprint")'
    run -132 exact -o out endings trap
    [[ $output != *'cannot run'* ]]
}

@test "a child, a change of folder and an exec leave the record sound" {
    run -0 exact -o forked -a dead-stores endings fork
    report_holds forked '.outcome == "finished" and has("waste")'
    run -0 exact -o replaced endings exec
    [[ $output == *'replaces itself with'*'/true, which is not analysed'* ]]
    report_holds replaced 'has("footprint")'
    run -7 exact -o stayed endings failed-exec
    [ -z "$output" ]
}

@test "a signal from outside shows where the main thread was" {
    run -143 exact -o out endings terminated
    report_holds out '.outcome == "killed" and has("footprint") and
        any(.groups[0].stack[]; .function == "await_sigterm")'
}

@test "a thread beyond --max-threads ends the program, and keeps its results" {
    run -7 exact -o out --max-threads 4 endings threads
    run -2 exact -o out3 --max-threads 3 endings threads
    [[ $output == 'oddrank: the program wants more than 3 threads at once; raise --max-threads.'* ]]
    report_holds out3 '.footprint[0].data_blocks > 0'
}

@test "a program that Valgrind has no room for is refused" {
    echo 'char vast[1500000000]; int main(void) { return 0; }' | cc -xc -o vast -
    refuses './vast: has 1500 MB of code and static data' exact ./vast
}

@test "the doctor tries the engine" {
    run oddrank doctor
    grep -E '^ok +exact engine' <<<"$output"
    mkdir -p tools plugin/exact
    cp "$BUILD_DIR/tools/oddrank" tools
    printf '#!/bin/sh\necho no core >&2\n' >plugin/exact/oddrank-exact
    chmod +x plugin/exact/oddrank-exact
    run -1 tools/oddrank doctor
    grep -E '^FAILED +exact engine .*\(no core\)' <<<"$output"
}

@test "bad options are refused" {
    refuses 'no analysis "leaks"; choose from footprint' exact -a footprint,leaks endings
    refuses 'no analysis ""' exact -a '' endings
    refuses '--block-size: "64" is not an exponent' exact --block-size 64 endings
    refuses '--interval: "1e6" is neither' exact --interval 1e6 endings
    refuses '--interval needs' exact -a dead-stores --interval 5 endings
    refuses 'tolerance "101"' exact --tolerance 101 endings
    refuses '--max-threads: 0 is not' exact --max-threads 0 endings
    refuses './absent: no such program' exact ./absent
    refuses 'put it first' exact mpirun -n 2 endings
    touch file
    refuses 'file/out: cannot write' exact -o file/out endings
    refuses 'no format "xls"; choose from' export --format xls -o x out
    run -7 exact -o out -a dead-stores endings
    refuses 'holds no footprint' export --format mica -o mica out
}

@test "a bad mica.conf is refused, with its line" {
    for case in 'analysis_type: ilp|but not "ilp"' 'block_size: -1|not an exponent' \
        'interval_size: 0|is neither' 'blocksize: 6|no such key' 'page_size 12|is not `key: value'; do
        printf '\n%s\n' "${case%|*}" >mica.conf
        refuses "${case#*|}" exact endings
        [[ $output == 'oddrank: mica.conf:2: '* ]]
    done
    : >mica.conf
    refuses 'mica.conf: is empty' exact endings
    refuses 'absent.conf: cannot read' exact --config absent.conf endings
    refuses 'too long for a mica.conf' exact --config /dev/zero endings
}
