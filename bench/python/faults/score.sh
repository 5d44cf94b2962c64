#!/usr/bin/env bash
# Scores runs that run.sh has kept: BUILD_DIR=build bench/python/faults/score.sh RUN_FOLDER...
here=$(dirname "$0")
# shellcheck source-path=SCRIPTDIR source=../../campaign/scoring.bash
source "$here/../../campaign/scoring.bash"

# Prints "RESULT LIBRARY KIND RULE GRADE CERTAINTY SUBJECT DETAILS".
score_faulty() {
    local column kind subject rank place fault outcome rule summary grade certainty result=miss
    read -r column kind subject rank place fault < <(
        jq -r '"\(.column) \(.kind) \(.subject) \(.rank) \(.place // "its-end") \(.fault)"' "$1/plan")
    if [[ ! -f $1/struck && $(<"$1/status") != 0 ]]; then
        score_healthy "$1"
    elif [[ ! -f $1/struck ]]; then
        echo "unreached $column $kind"
    elif [[ $(<"$1/status") == 0 ]]; then
        echo "harmless $column $kind"
    else
        read -r outcome _ rule summary < <(judge "$1")
        read -r grade certainty < <(verdict "$1" | jq -rs --slurpfile plans "$1/plan" -f "$here/grade.jq")
        [[ $grade != right* ]] || result=hit
        echo "$result $column $kind $rule $grade $certainty $subject $1: $kind on rank $rank at" \
            "$place ($fault); $outcome: $summary"
    fi
}

score_runs "$@" | tabulate 'exception loop sleep collective uneven' \
    'mpi4py petsc4py h5py torch torchrun' "$here/targets.awk"
