#!/usr/bin/env bash
# How soon a report on a live job names an endless convergence loop, and the rank that keeps it going.
# Settings: SEED, RANKS, CAUSES (of solver.c), LENGTHS (the loop's usual seconds).
here=$(dirname "$(realpath "$0")")
RANKS=${RANKS:-3}
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"

# The ranks of the finding, "none" if it has none, and nothing if there is no such finding.
named_ranks() {
    { oddrank report --json out 2>/dev/null || true; } |
        jq -r 'first(.findings[] | select(.rule == "endless-loop")) | .ranks // "" | sub("^$"; "none")'
}

# time_allowed USUAL_SECONDS
time_allowed() {
    calculate "10 * $1 > 5 ? 10 * $1 : 5" 1
}

# try CAUSE SECONDS RANK: a report counts from the moment when it is complete, and the usual length
# is the one that the solver measured.
try() {
    local limit job named='' first='' start='' usual=$2 waited=0 text="$1, usually $2 s:"
    limit=$(time_allowed "$2")
    rm -rf out
    : >output
    timeout --kill-after=5 "$(calculate "60 + 4 * $limit")" "$MPIEXEC" -n "$RANKS" \
        env LD_PRELOAD="$RECORDER" ODDRANK_DIR=out ./solver "$@" </dev/null &>output &
    job=$!
    while [[ $named != "$3" ]] && is_true "$waited < 2 * $limit" && kill -0 $job 2>/dev/null; do
        sleep 0.1
        named=$(named_ranks)
        read -r _ start usual < <(grep '^endless' output) || true
        [[ -z $start ]] || waited=$(calculate "$EPOCHREALTIME - $start") limit=$(time_allowed "$usual")
        [[ -z $named ]] || first=${first:-"$waited $named"}
        [[ -z $named || -n $start ]] || break
    done
    kill $job 2>/dev/null || true
    wait $job || true

    if [[ -z $start && -z $named ]]; then
        echo "loops.sh: the solver never came to its endless loop:" "$(<output)" >&2
        exit 1
    elif [[ -z $start ]]; then
        target "$text a healthy loop was called endless" 0
    elif [[ -z $first ]]; then
        target "$text not named in $waited s (within $limit)" 0
    elif [[ $named != "$3" || ${first#* } != @("$3"|none|0-$((RANKS - 1))) ]]; then
        target "$text named after ${first% *} s, but with ranks ${first#* } instead of $3" 0
    else
        target "$text named with its rank after $waited s (within $limit; earlier turns took $usual s)" \
            "$waited <= $limit"
    fi
}

"$MPICC" -g -O2 -D_GNU_SOURCE -o solver "$here/solver.c" -lm
seed_draws "${SEED:-1}"
for length in ${LENGTHS:-0.01 0.2 1}; do
    for cause in ${CAUSES:-nan flag stagnate}; do
        draw "$RANKS"
        try "$cause" "$length" "$drawn"
    done
done
