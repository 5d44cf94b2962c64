#!/usr/bin/env bats
# A busy path keeps what its arguments stood for. That must change nothing in the record.
load ../common
load helpers

@test "busy paths leave the same evidence with precedents as without, whatever changes under them" {
    compile precedents.c -I"$SOURCE_DIR"
    for way in plain threaded; do
        mkdir $way
        (cd $way && record out 2 ODDRANK_STORAGE=mapped "$BATS_FILE_TMPDIR/precedents" $way)
        { totals $way/out calls && totals $way/out bytes; } >$way/totals
    done
    for kind in call request peer channel communicator reduction; do
        grep -q "^$kind " plain/held-1
    done
    for file in held-0 held-1 totals; do
        diff plain/$file threaded/$file | head >differences
        diff /dev/null differences
    done
}

@test "busy paths have the calls and bytes that the program has counted for each whole stack" {
    compile tally.c -O0 -pthread
    record out 1 "$BATS_FILE_TMPDIR/tally" 1
    for metric in calls bytes; do
        oddrank export --format=folded --metric=$metric -o folded out
        found=$(awk 'sub(/.*;run;/, "run;") && /;exchange;/ { sum[$1] += $2 }
            END { for (stack in sum) print stack, sum[stack] }' folded | sort)
        equal "$found" "$(sort $metric)"
    done
    equal "$(wc -l <calls)" 30
}
