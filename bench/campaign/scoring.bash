# shellcheck shell=bash
# What the campaigns' score.sh share.
set -euo pipefail
PATH=${BUILD_DIR:?set it to the build folder}/tools:$PATH
campaign=$(dirname "${BASH_SOURCE[0]}")

# verdict FOLDER
verdict() {
    oddrank report --json "$1/out" 2>/dev/null || (($? == 1))
}

# judge FOLDER: "OUTCOME FIRST_SUSPECT RULE SUMMARY", where the suspect and the rule may be "none".
# The rule that decides is the first finding's, but an exit status only says that something failed.
judge() {
    verdict "$1" |
        jq -r '([.findings[]?.rule] | (. - ["exit-status"])[0] // .[0] // "none") as $rule |
            (if .outcome == "finished" then .findings[0] // . else . end).summary as $summary |
            "\(.outcome) \(.suspects[0].rank // "none") \($rule) \($summary)"' ||
        echo "unreadable none none"
}

# score_healthy FOLDER: `true_misuses` lists each PROGRAM/RULE that is no false alarm.
score_healthy() {
    local outcome rule summary result=alarm
    read -r outcome _ rule summary < <(judge "$1")
    local name=${1##*healthy-}
    [[ ${true_misuses:-} != *" ${name%%-*}/$rule "* ]] || rule=none
    [[ $outcome != finished || $rule != none || $(<"$1/status") != 0 ]] || result=quiet
    echo "$result - - $rule $1: status $(<"$1/status"); $outcome: $summary"
}

# score_runs FOLDER...: a line for each, by the caller's score_faulty if it had a fault.
score_runs() {
    local folder
    for folder in "$@"; do
        [[ -f $folder/status ]] || continue
        if [[ -f $folder/plan ]]; then
            score_faulty "$folder"
        elif [[ $folder == *healthy-* ]]; then
            score_healthy "$folder"
        fi
    done
}

# tabulate FAULTS PROGRAMS TARGETS: those lines as tables, followed by what the awk file TARGETS prints.
tabulate() {
    local rules
    rules=$(sed -n 's/^ *ROW([^"]*"\([^"]*\)".*/\1/p' "$campaign/../../graphs/analysis/diagnosis/rules.c")
    awk -v rule_list="${rules//$'\n'/ }" -v fault_list="$1" -v program_list="$2" \
        -f "$campaign/table.awk" -f "$3"
}
