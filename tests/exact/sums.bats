#!/usr/bin/env bats
# Waste by line, loop, function and array.
# shellcheck disable=SC2016 # The variables are jq's.
load helpers

OUT=$BATS_FILE_TMPDIR/out

setup_file() {
    compile_plain sums.c -O1 -fno-inline -Wl,-z,now
    exact -o "$OUT" -a dead-stores sums
    oddrank report --json "$OUT" >"$OUT.json"
}

line_of() {
    grep -n "/\* $1" "$BATS_TEST_DIRNAME/programs/sums.c" | cut -d : -f 1
}

# heaviest LIST FILTER EXPECTED: of those with a percent of the waste, which the filter has as $share.
heaviest() {
    local found
    found=$(jq -c "[.waste[\"dead-stores\"].$1[] | (.share * 100 | round) as \$share |
        select(\$share > 0) | $2]" "$OUT.json")
    [[ $found == "$3" ]] || fail "$1: $found, not $3"
}

@test "a line is one entry, whatever its callers" {
    heaviest lines '$share' '[80,8,8,2,2]'
    holds ".waste[\"dead-stores\"].lines[0] | .line == $(line_of "clear's store") and
        .site.fraction == 1 and .pair_count == 1" "$OUT.json"
    run -0 oddrank report "$OUT"
    [[ $(grep -c 'stored in clear' <<<"$output") == 1 ]]
    [[ $output == *'80% of the waste is in clear (sums.c:'*'and other callers'* ]]
}

@test "a function sums its lines" {
    heaviest functions '[.function, $share, .site.fraction, .pair_count]' \
        '[["clear",80,1,1],["nested",20,1,4]]'
}

@test "an access counts for its innermost loop, also in a merged profile" {
    grep -q 'define HAVE_WATCH' "$BUILD_DIR/config.h" || skip 'built without Zydis'
    heaviest loops '[.line, $share]' \
        "[[$(line_of "clear's loop"),80],[$(line_of inner),16],[$(line_of outer),4]]"
    oddrank merge -o merged.profile "$OUT"
    diff <(jq .waste "$OUT.json") <(oddrank report --json merged.profile | jq .waste)
}

@test "a global goes by its name, and a heap block by its allocation" {
    holds "[.waste[\"dead-stores\"].arrays[] | [(.share * 100 | round), .variable // .allocated[-1].line]
        | select(.[0] > 0)] | sort ==
        [[20, $(line_of first)], [20, \"other\"], [20, \"table\"], [40, $(line_of second)]]" "$OUT.json"
}
