# shellcheck shell=bash
# Sourced by the recorder's benchmarks. To run one by hand: BUILD_DIR=$PWD/build bench/PART.sh
# A missed target is a result: only a benchmark that could not measure fails.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
BUILD_DIR=$(realpath "${BUILD_DIR:?set it to the build folder}")
# shellcheck source=/dev/null
source "$BUILD_DIR/tests/environment.bash"

RANKS=${RANKS:-2}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# bare RANKS COMMAND...
bare() {
    timeout --kill-after=5 900 "$MPIEXEC" -n "$1" env "${@:2}" </dev/null
}

# recorded RANKS COMMAND...: leaves the records in out/.
recorded() {
    bare "$1" LD_PRELOAD="$RECORDER" ODDRANK_DIR=out "${@:2}"
    compgen -G 'out/*/rank-0.rec' >/dev/null || ! echo "$2 left no record" >&2
}

# recorded_alone COMMAND...: the same for a program without MPI.
recorded_alone() {
    rm -rf out
    # shellcheck disable=SC2016 # The inner shell expands them.
    ODDRANK_DIR=out timeout --kill-after=5 60 \
        sh -c 'ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$0 exec "$@"' "$RECORDER" "$@" </dev/null
}

# need_program NAME PACKAGE: ends the benchmark unless the program can run under this MPI.
need_program() {
    local path
    path=$(command -v "$1") && links_this_mpi "$path" && return
    echo "skipped: no $1 that is built for $MPI_FAMILY (Debian's $2 is for Open MPI)"
    exit 0
}

# calculate EXPRESSION [DECIMALS]
calculate() {
    awk "BEGIN { printf \"%.${2:-2}f\n\", ($1) }"
}

is_true() {
    awk "BEGIN { exit !($1) }"
}

# target TEXT CONDITION
target() {
    if is_true "$2"; then echo "met:    $1"; else echo "missed: $1"; fi
}

seed_draws() {
    state=$(($1 * 2654435761 % 2147483648))
}

# draw COUNT: sets `drawn` to a number below COUNT. Bash's own RANDOM differs between versions.
# shellcheck disable=SC2034 # For the caller.
draw() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    drawn=$((state / 256 % $1))
}

# run_pairs COUNT FUNCTION: calls `FUNCTION bare` and `FUNCTION recorded`, each going first in
# turn, and prints what they print: a line "BARE... RECORDED..." for each pair.
run_pairs() {
    local pair without with
    for ((pair = 0; pair < $1; pair++)); do
        ((pair % 2)) || without=$("$2" bare)
        rm -rf out
        with=$("$2" recorded)
        ((pair % 2 == 0)) || without=$("$2" bare)
        echo "$without $with"
    done
}

# interval EXPRESSION: "MEAN LOW HIGH" of an awk expression over the lines of the file `pairs`.
interval() {
    awk "{ print $1 }" pairs | awk -f "$SOURCE_DIR/bench/interval.awk"
}

# measure_call_costs: a line "CASE BARE UNWINDING RECORDED" for each case, in the file `costs`.
measure_call_costs() {
    # shellcheck disable=SC2046 # Flags are split on purpose.
    "$MPICC" -O2 -D_GNU_SOURCE -o call_cost "$SOURCE_DIR/bench/call_cost.c" -ldl \
        $(pkg-config --cflags --libs libunwind)
    recorded 1 ./call_cost "${ROUNDS:-101}" >costs
}

# added_ns CASE: what the recorder adds to it.
added_ns() {
    awk -v name="$1" '$1 == name { print $4 }' costs
}

# events SOURCE METRIC: the metric's sum over all MPI calls, for the mean rank.
events() {
    tracerSum -T dot --metric "$2" "$1" graph >/dev/null
    gvpr 'BEGIN { double sum } E [$.head.name == "MPI_*" && $.head.outdegree == 0] { sum += (double)$.label }
        END { printf("%.0f\n", sum / (double)ARGV[0]) }' -a "$RANKS" graph.dot
}

# slowdown NAME CALLS FAILED_POLLS BARE_COLUMN RECORDED_COLUMN, with seconds in `pairs`.
# CALLS includes the failed polls, which are priced apart.
# Sets `estimate` and `paired_low`, in percent. Each call is priced as one of a real exchange.
slowdown() {
    local others=$(($2 - $3)) call poll seconds mean high polling
    call=$(calculate "$(added_ns exchange) / 3" 1)
    poll=$(added_ns failed-test)
    seconds=$(awk -v column="$4" '{ sum += $column } END { print sum / NR }' pairs)
    estimate=$(calculate "$others * $call / $seconds / 1e7" 4)
    polling=$(calculate "$3 * $poll / $seconds / 1e7" 4)
    interval "(\$$5 / \$$4 - 1) * 100" >result
    read -r mean paired_low high <result
    echo "$1, $RANKS ranks, $seconds s without the recorder"
    echo "  calls of each rank:  $others x $call ns = $estimate%"
    echo "  and failed polls:    $3 x $poll ns = $polling% (free while a rank only waits)"
    echo "  $(wc -l <pairs) pairs of runs:    $mean% slower (95% interval $paired_low% to $high%)"
}

# Runs vary by more than the target, so they can only refute the estimate.
slowdown_target() {
    target "$1 slows by $estimate% from its calls, by at least $paired_low% in runs (both under 1%)" \
        "$estimate < 1 && $paired_low < 1"
}

MELT=${MELT:-/usr/share/lammps/examples/melt/in.melt}

need_lammps() {
    need_program lmp lammps
    [[ -f $MELT ]] && return
    echo "skipped: no $MELT (install lammps-examples, or set MELT)"
    exit 0
}
