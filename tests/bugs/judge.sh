#!/usr/bin/env bash
# judge.sh NAME RULE [LACKS...]: runs programs/NAME, and holds its verdict against the program's header.
# RULE is that of the first finding; several may be given with "|". LACKS is what the verdict is known
# to miss, of "outcome", "rank" and "line".
set -euo pipefail
# shellcheck source=/dev/null
source "${BUILD_DIR:?set it to the build folder}/tests/environment.bash"
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
name=$1 rule=$2 lacks=" ${*:3} "
here=$(dirname "$(realpath "$0")")
source=$here/programs/$name

header() {
    sed -nE "s/^[ *!]+$1: *//p" "$source"
}

mkdir "$name.run"
cd "$name.run"
case $name in
*.cpp) compiler=("$MPICXX" -DOMPI_SKIP_MPICXX) ;;
*.f90) compiler=("$MPIFC") ;;
*) compiler=("$MPICC") ;;
esac
"${compiler[@]}" -g -w -fopenmp -pthread -o program "$source" -lm ${DOZE:+"$DOZE"}
timeout --kill-after=5 60 oddrank run -o out --timeout 1 -- "$MPIEXEC" -n "$(header Ranks)" \
    ./program </dev/null &>said || true
oddrank report --json out >report.json 2>/dev/null || (($? == 1))
# Ranks that fail alike before the others get any further are named without being suspects.
read -r outcome suspect found < <(jq -r '(.findings[0].ranks // "none" | sub("[-,].*"; "")) as $named |
    "\(.outcome) \(.suspects[0].rank // $named) \(.findings[0].rule)"' report.json)

wrong=()
[[ $found =~ ^($rule)$ ]] || wrong+=("rule $found")
[[ $lacks == *outcome* || $outcome == "$(header Outcome)" ]] || wrong+=("outcome $outcome")
culprit=$(header Culprit)
[[ $lacks == *rank* || $culprit == all || $outcome == finished || ", $culprit," == *" $suspect,"* ]] ||
    wrong+=("rank $suspect")
# A marked statement may go on for a line or two.
lines=$(awk '/(\/\*|!) BUG/ { printf "%s%d|%d|%d", bar, NR - 1, NR, NR + 1; bar = "|" }' "$source")
[[ $lacks == *line* ]] || grep -qE "$name:($lines)\b" <(sed -n '/^oddrank: [A-Z]/,$p' said) || wrong+=(line)
# A program that races against the clock may take another way on a busy machine, and a rank that runs
# may be seen on any line of its loop.
if ((${#wrong[@]} && ${TRIES:=3} > 1)) && { grep -qE 'sleep|Wtime|clock' "$source" ||
    { [[ ${wrong[*]} == line ]] && grep -q ', running in ' said; }; }; then
    cd .. && rm -r "$name.run"
    TRIES=$((TRIES - 1)) exec "$here/judge.sh" "$@"
elif ((${#wrong[@]})); then
    printf '%s\n' "$name: wrong: ${wrong[*]}" "$(sed -n '/^oddrank: [A-Z]/,$p' said)"
    exit 1
fi
