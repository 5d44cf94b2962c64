#!/usr/bin/env bats
load helpers

# arrows FILE: compares its edges, as "RANKS > RANKS" in any order, with the input.
arrows() {
    # shellcheck disable=SC2016 # The dollars are gvpr's.
    gvpr 'E { printf("%s\t%s\n", $.tail.label, $.head.label) }' "$1" |
        sed -E 's/[^\t]*<b>([^<]*)<\/b>[^\t]*/\1/g; s/\t/ > /' | LC_ALL=C sort >arrows
    diff -u - arrows
}

@test "the pictures of a hang lead to the suspect" {
    fabricate hang
    report 1 --draw p hang
    [[ $(echo p-*) == 'p-stacks.dot p-stacks.pdf p-waits.dot p-waits.pdf' ]]
    [[ $(head -c 4 p-waits.pdf) == %PDF ]]
    arrows p-stacks.dot <<'EOF'
ranks 0-7 > rank 5 (suspect)
ranks 0-7 > ranks 0-3,7
ranks 0-7 > ranks 4,6
EOF
    arrows p-waits.dot <<'EOF'
ranks 0-3,7 > rank 5 (suspect)
ranks 0-3,7 > ranks 4,6
ranks 4,6 > rank 5 (suspect)
EOF
}

@test "a cycle is drawn rank by rank, and a long one stays small" {
    fabricate cycle 3
    report 1 --draw p -Tdot cycle
    arrows p-waits.dot <<'EOF'
rank 0 > rank 1
rank 1 > rank 2
rank 2 > rank 0
EOF
    fabricate cycle 200
    report 1 --draw p -Tdot cycle
    (($(grep -c -e '->' p-waits.dot) == 8))
    grep -F '<b>ranks 7-199</b>' p-waits.dot
}

@test "a rank without a record is drawn where others wait for it" {
    fabricate hang
    rm hang/rank-5.rec
    report 1 --draw p -T dot hang
    grep '<b>rank 5.*no record' p-waits.dot
}

@test "a finished run is drawn too" {
    fabricate healthy
    report 0 --draw p -T svg healthy
    grep -F 'No rank waits.' p-waits.svg
    grep -F finished p-stacks.svg
}

@test "the user's text stays text" {
    fabricate hostile
    report 1 --draw p -T svg hostile
    grep -F 'a&quot;&lt;b&gt;&amp;\N\x1b]0' p-stacks.svg
}

@test "a picture that cannot be written is an error, after the report" {
    fabricate hang
    report 2 --draw nowhere/p -T dot hang 2>errors
    grep '^HUNG' out
    grep nowhere/p-waits.dot errors
}
