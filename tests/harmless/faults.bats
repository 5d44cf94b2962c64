#!/usr/bin/env bats
# A fault is the ending only if the program does not survive it.
load helpers

setup_file() {
    build_header_reader
    build faults.c
}

# crashed_in FUNCTION
crashed_in() {
    run -1 --separate-stderr oddrank report --json out
    equal "$(jq -r '.suspects[0].stack[-1].function' <<<"$output")" "$1"
}

@test "faults that are mended or jumped away from are no crash" {
    ends 0 'exit 0' faults survive
    ends 0 'none 0' faults survive-vanish
    ends 3 'exit 3' faults survive-quick
}

@test "oddrank run knows the status of a command that leaves by a bare system call" {
    run -0 timeout 60 oddrank run -o out "$BATS_FILE_TMPDIR/faults" survive-vanish
    [[ $output == 'oddrank: FINISHED'* ]]
}

@test "nor do they hide a later one" {
    ends 134 'signal 6' faults survive-abort
}

@test "an abort that is jumped away from is no crash" {
    ends 0 'exit 0' faults abort-survived
    ends 0 'none 0' faults abort-vanish
}

@test "one whose handler returns is" {
    ends 134 'signal 6' faults abort-handled
}

@test "a fault is the cause however its handler ends the process" {
    for way in raise:139 leave:71 abort:134 return:139 hang:137; do
        ends "${way#*:}" 'signal 11' faults "${way%:*}"
        crashed_in fault
    done
}

@test "a worker's stack overflow is reported as what it is" {
    ends 139 'signal 11' faults overflow
    crashed_in overflow
}

@test "one that the program has a signal stack for reaches its handler" {
    ends 71 'signal 11' faults overflow-handled
    crashed_in overflow
}

@test "a bus error of the program's own ends it, also past a handler that is blocked" {
    ends 135 'signal 7' faults bus
    same_outcome 135 "$BATS_FILE_TMPDIR/faults" bus-blocked
}
