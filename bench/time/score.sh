#!/usr/bin/env bash
# Scores runs that run.sh has kept: BUILD_DIR=build bench/time/score.sh RUN_FOLDER...
# shellcheck disable=SC2016 # For jq.
here=$(dirname "$0")
# shellcheck source-path=SCRIPTDIR source=../campaign/scoring.bash
source "$here/../campaign/scoring.bash"

# lifetimes FOLDER: each record's start_unix_ns and heartbeat_unix_ns, which never move in a header.
lifetimes() {
    local record
    for record in "$1"/out/*/rank-*.rec; do
        od -An -w32 -j48 -N32 -tu8 "$record" | awk '{ print "[" $1 "," $4 "]" }'
    done
}

# grade FOLDER FILTER JQ_OPTION...
grade() {
    verdict "$1" | jq -nr -L "$here" --arg folder "$1" --argjson status "$(<"$1/status")" "${@:3}" \
        "include \"grade\"; input | $2"
}

score_faulty() {
    grade "$1" 'faulty($folder; $status; $plan; $log; $lifetimes)' --rawfile plan "$1/plan" \
        --arg log "$(cat "$1/injector.log" 2>/dev/null)" --slurpfile lifetimes <(lifetimes "$1") ||
        echo "miss $(cut -d ' ' -f 1 "$1/plan") unreadable none $1: no report"
}

score_healthy() {
    grade "$1" 'healthy($folder; $status)' || echo "alarm - - none $1: no report"
}

score_runs "$@" | awk -v rule_list='slowdown memory-leak' -v fault_list='computing blocking io leak' \
    -v program_list='lammps gromacs openfoam' -f "$campaign/table.awk" -f "$here/targets.awk"
