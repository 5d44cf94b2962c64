#!/usr/bin/env bash
# Slows real programs down by changing their input, and counts how often the diff's first cause is
# right, and how often it is the boldest path of graphDiff's picture. It needs an idle machine.
# Settings: CHANGES (a regular expression), KEEP (a folder for the records, which a later run reuses).
here=$(dirname "$(realpath "$0")")
[[ -z ${KEEP:-} ]] || KEEP=$(realpath -m "$KEEP")
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"
# shellcheck source-path=SCRIPTDIR source=changes.bash
source "$here/changes.bash"
# shellcheck source-path=SCRIPTDIR source=more_changes.bash
source "$here/more_changes.bash"
KEEP=${KEEP:-$scratch/records}

first_cause() {
    jq -r '.time | select(.change == "slower") | .causes[0] as $first |
        "waiting:\(.waited_for // "") \($first.cause):\($first.function)>\($first.mostly_in)"' diff.json
}

boldest_path() {
    tracerSum -T dot --metric samples "$1" good >/dev/null
    tracerSum -T dot --metric samples "$2" bad >/dev/null
    graphDiff -T svg bad.dot good.dot change &>/dev/null
    awk -f "$here/boldest.awk" change.svg
}

tried=0 named=0 drawn=0
for ((i = 0; i < ${#changes[@]}; i += 3)); do
    change=${changes[i]} program=${changes[i]%-*}
    [[ $change =~ ${CHANGES:-.} ]] || continue
    record_fresh "$KEEP/$program-none" 2 "change_$program" none
    record_fresh "$KEEP/$change" 2 "change_$program" "${change#*-}"
    oddrank diff --json "$KEEP/$program-none" "$KEEP/$change" >diff.json || (($? == 1))
    cause=$(first_cause)
    path=$(boldest_path "$KEEP/$program-none" "$KEEP/$change")
    # Where a program has no names, that is the function that the diff names.
    box=${changes[i + 2]:-$(jq -r '.time.causes[0].function // "none" | sub("[+]"; "[+]")' diff.json)}
    tried=$((tried + 1))
    if [[ $cause =~ ${changes[i + 1]} ]]; then named=$((named + 1)); else echo "wrong cause:"; fi
    if [[ $path =~ $box ]]; then drawn=$((drawn + 1)); else echo "wrong path: $path"; fi
    printf '%-24s %s\n' "$change" \
        "$(jq -r '.time | "\(.bad_ns / .good_ns * 10 | round / 10) x, \(.causes[0].summary)"' diff.json)"
done
target "the first cause is right for $named of $tried changes (90%)" "$named >= 0.9 * $tried"
target "it is the boldest path for $drawn of $tried (90%)" "$drawn >= 0.9 * $tried"
