#!/usr/bin/env bats
# Wrong whole numbers are not taken for ids or counters, nor is noise beyond the log for an error.
load ../common
load helpers

setup_file() {
    let_ranks_doze
    compile integers.c -O0
    export INTEGERS=$BATS_FILE_TMPDIR/integers ODDRANK_VALUES=on
}

# record_faults NAME...: a name that is no fault makes a good run.
record_faults() {
    local fault
    for fault; do FAULT=$fault record "$fault" 3 "$INTEGERS"; done
}

@test "without floating-point data, integers that stay different or come last are the result" {
    record_faults good every last
    tool_holds 1 '.suspects == [] and (.values.origins | map(.number)) == [2, 2, 2]' diff good every
    tool_holds 1 '.suspects == [] and (.values.origins | map(.number)) == [22, 22, 22]' diff good last
}

@test "an integer that is washed out is found in the first step, and anywhere with two good runs" {
    STEPS=10 record_faults good first share last good2
    tool_holds 1 '(.suspects | map(.rank)) == [1] and .values.origins[0].number == 2' diff good first
    tool_holds 1 '(.suspects | map(.rank)) == [1] and .values.origins[0].number == 3' diff good good2 share
    tool_holds 1 '.suspects == [] and (.values.origins | length) == 3' diff good good2 last
}

@test "beyond the log, a difference that comes and goes is no finding, and one that lasts is" {
    ODDRANK_MAX_KB=128 ODDRANK_SAMPLE=off STEPS=1000 record_faults good unset unset-later lasting
    tool_holds 0 '.values.range != null' diff good unset
    tool_holds 0 '.values.range != null' diff good unset unset-later
    tool_holds 1 '.values.range != null' diff good lasting
    tool_holds 1 '.values.range != null' diff good unset-later lasting
}
