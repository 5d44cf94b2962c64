# shellcheck shell=bash
load ../exact/helpers

OUT=$BATS_FILE_TMPDIR/out

# profile PROGRAM [ARGUMENT...]: leaves the records in $OUT, and the report beside them.
profile() {
    exact -o "$OUT" -a functions "$@"
    oddrank report --json "$OUT" >"$OUT.json"
}

# equals EXPECTED JQ_ARGUMENT...
equals() {
    local found
    found=$(jq -c "${@:2}")
    [[ $found == "$1" ]] || fail "${*:2}: $found, not $1"
}

# figure FUNCTION FILTER EXPECTED: in the function's row of the table.
figure() {
    equals "$3" ".functions.table[] | select(.function | test(\"^$1(\\\\(|$)\")) | $2" "$OUT.json"
}

# detail FUNCTION: its full view, as JSON in the file `function`.
detail() {
    oddrank report --json --function "$1" "$OUT" >function
}

need_decoder() {
    grep -q 'define HAVE_WATCH' "$BUILD_DIR/config.h" || skip 'built without Zydis'
}

# edges FILE: "FROM TO COUNT STYLE", by the first line of each label.
edges() {
    # shellcheck disable=SC2016 # It is gvpr's.
    gvpr 'E { printf("%s %s %s %s\n", $.tail.label, $.head.label, $.label, $.style) }' "$1" |
        sed -E 's/\\n(calls: [0-9]+|never called)//g'
}
