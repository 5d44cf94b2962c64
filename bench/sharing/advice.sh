#!/usr/bin/env bash
# Whether each case gets the right advice, whether following it ends the sharing, and how the gain
# compares with the cost that was given. The gains need two free cores.
# Settings: PAIRS (0 times nothing), CASES (a pattern), SHOW (prints the advice).
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

# build NAME COMPILER SOURCE
build() {
    "$2" -g -O2 -fopenmp -o "$1" "$SOURCE_DIR/bench/sharing/$3"
    "$2" -g -O2 -fopenmp -DFIXED -o "$1-fixed" "$SOURCE_DIR/bench/sharing/$3"
}

# "SECONDS CPU_SECONDS" of a command.
seconds() {
    local TIMEFORMAT='%R %U'
    { time "$@"; } 2>&1
}

# shellcheck disable=SC2016 # The expressions are for awk.
time_gain() {
    local pair gain low high cores
    for ((pair = 0; pair < ${PAIRS:-5}; pair++)); do
        echo "$(seconds "./$1" "$2") $(seconds "./$1-fixed" "$2")"
    done >pairs
    read -r gain low high < <(interval '100 * (1 - $3 / $1)')
    read -r cores _ < <(interval '$2 / $1')
    if is_true "$cores < 1.7"; then
        echo "        its gain is not measured: the threads had only $cores cores"
    else
        target "the fix gains $gain% of the time ($low% to $high%)" "$low > 0"
    fi
}

# try PROGRAM CASE LAYOUT
try() {
    local layout volume cost left
    [[ $2 =~ ${CASES:-.} ]] || return 0
    watched sharing 1 "./$1" "$2"
    read -r layout volume cost < <(sharing_of '[(.objects[0] | if .neighbour then "neighbours" else .layout // "none" end),
        (.volume_ns, .loops_ns // 0) * 100 / .judged_ns] | .[1:] |= map(round) | join(" ")')
    [[ ! ${SHOW-} ]] || sharing_of '.objects[0] | .finding, .advice'
    watched sharing 1 "./$1-fixed" "$2"
    left=$(sharing_of '100 * .volume_ns * .false_fraction / .judged_ns')
    target "$1 $2: $layout ($3), $volume% of accesses, cost $cost%; $(calculate "$left" 1)% once fixed" \
        "\"$layout\" == \"$3\" && $left < 0.1"
    ((${PAIRS:-5} == 0)) || time_gain "$1" "$2"
}

need_watchpoints
build c cc cases.c
for memory in global heap stack; do
    try c "${memory}_counts" unpadded
    try c "${memory}_parts" misaligned
    try c "${memory}_fields" fields
done
try c odd_parts unpadded
try c rare_counts unpadded
try c two_blocks neighbours
try c interleaved interleaved
if command -v c++ >/dev/null; then
    build cpp c++ cases.cpp
    try cpp vector_counts unpadded
    try cpp pool_counts unpadded
    try cpp new_fields fields
fi
if command -v gfortran >/dev/null; then
    build fortran gfortran cases.F90
    for name in module_counts allocated_counts local_counts; do
        try fortran $name unpadded
    done
    try fortran allocated_parts misaligned
    try fortran type_fields fields
fi
