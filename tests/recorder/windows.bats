#!/usr/bin/env bats
# Each rank's timeline.
load ../common

@test "windows that merge keep their sums, and light paths keep their common caller" {
    compile windows.c -I"$SOURCE_DIR" -lm "$SOURCE_DIR"/plugin/record/{region,paths}.c \
        "$SOURCE_DIR"/plugin/timeline/{windows,shares,notes}.c
    "$BATS_FILE_TMPDIR/windows" >flaws
    equal "$(cat flaws)" ''
}

@test "a file that is kept open is read afresh" {
    compile kept_files.c -I"$SOURCE_DIR" "$SOURCE_DIR"/plugin/support/{kept_files,files}.c
    lines_are "$("$BATS_FILE_TMPDIR/kept_files")" '0 more open for another thread' \
        '1 more open for the first' '0 more open for the second' '0 more open for a low limit'
}

@test "a rank that begins to block is named, with the function, and steps are counted through a pause" {
    compile turns_slow.c
    record out 2 "$BATS_FILE_TMPDIR/turns_slow" >steps
    oddrank report --json out >report.json
    equal "$(jq -c '.findings[0] | [.rule, .values.cause, .since_ns > 1.5e9]' report.json)" \
        '["slowdown","blocking",true]'
    jq -r .summary report.json | grep -F 'rank 1, which is blocked for longer, in await_licence'
    equal "$(jq '.timeline.step.total | round' report.json)" "$(<steps)"
}
