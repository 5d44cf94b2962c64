# shellcheck shell=bash
load ../common

PATH=$BUILD_DIR/tests/exact:$BATS_FILE_TMPDIR:$PATH

# compile_plain SOURCE [FLAG...]: without MPI, whose libraries take Valgrind seconds to read.
compile_plain() {
    MPICC=cc MPICXX=c++ compile "$@"
}

exact() {
    timeout --kill-after=5 60 oddrank exact "$@"
}

# report_holds SOURCE FILTER: the JSON report passes this jq filter.
report_holds() {
    oddrank report --json "$1" >report.json || (($? == 1))
    holds "$2" report.json
}

# sum METRIC FIRST [SECOND]: over the lines of $VALUES whose paths match these expressions.
sum() {
    awk -v metric="$1" -v first="^($2)\$" -v second="^(${3:-.*})\$" \
        '$1 == metric && $3 ~ first && $4 ~ second { sum += $2 } END { print sum + 0 }' "$VALUES"
}

# is VALUE METRIC FIRST [SECOND]: a zero counts only for a metric and a path that $VALUES knows.
is() {
    local found
    grep -qE "^$2(_judged)? " "$VALUES" || fail "no metric $2" || return
    awk -v path="^($3)\$" '$3 ~ path || $4 ~ path { seen = 1 } END { exit !seen }' "$VALUES" ||
        fail "no path matches $3" || return
    found=$(sum "${@:2}")
    [[ $found == "$1" ]] || fail "${*:2}: $found, not $1"
}
