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
