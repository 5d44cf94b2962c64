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
