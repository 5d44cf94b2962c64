#!/usr/bin/env bash
# Scores runs that run.sh has kept: BUILD_DIR=build bench/campaign/score.sh RUN_FOLDER...
here=$(dirname "$0")
# shellcheck source-path=SCRIPTDIR source=scoring.bash
source "$here/scoring.bash"

# Prints "RESULT PROGRAM FAULT RULE DETAILS". The launcher's status tells whether the job failed.
score_faulty() {
    local program ranks fault side rank call function other outcome suspect rule summary result=miss
    read -r program ranks fault side rank call <"$1/plan"
    [[ $side == program ]] || fault+="-in-library"
    if ! read -r _ function other < <(grep -s '^struck' "$1/injector.log"); then
        echo "unreached $program $fault"
    elif [[ $(<"$1/status") == 0 ]]; then
        echo "harmless $program $fault"
    else
        read -r outcome suspect rule summary < <(judge "$1")
        [[ $suspect != "$rank" && $suspect != "$other" ]] || result=hit
        [[ $other == "$rank" ]] || function+=" to rank $other"
        echo "$result $program $fault $rule $1: $fault in $program, rank $rank of $ranks," \
            "call $call ($function); $outcome: $summary"
    fi
}

# CP2K posts two receives into one buffer, and OpenCoarrays sends a last status that nobody receives.
# shellcheck disable=SC2034 # For score_healthy.
true_misuses=' cp2k/receives-overlap coarrays/message-unreceived '

score_runs "$@" | tabulate 'spin block crash exit skip drop skip-in-library drop-in-library' \
    'lammps hpcc scalapack espresso gromacs openfoam petsc' "$here/targets.awk"
