#!/usr/bin/env bash
# How oddrank-reduce shares out its work: the processor time and peak memory of process 0 and of the
# others, on JOB_RANKS ranks that are multiplied from LAMMPS's melt example. Neither depends on
# having a core for each process. It takes 80 KB of $TMPDIR for each rank.
# Settings: JOB_RANKS, PROCESSES, MELT.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"
JOB_RANKS=${JOB_RANKS:-16384}

# reduce PROCESSES OPTION...: sets $root and $others, each to "SECONDS MEGABYTES". The latter are
# the means.
reduce() {
    rm -f usage.*
    # shellcheck disable=SC2016 # The inner shell expands them.
    bare "$1" sh -c 'exec time -o "usage.${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" -f "%U %S %M" "$@"' - \
        oddrank-reduce -o reduced "${@:2}"
    # shellcheck disable=SC2016 # It is awk's.
    local mean='{ s += $1 + $2; kb += $3 } END { if (NR) printf "%.2f %.0f", s / NR, kb / NR * 1024 / 1e6 }'
    root=$(awk "$mean" usage.0)
    rm usage.0
    others=$(find . -maxdepth 1 -name 'usage.*' -exec cat {} + | awk "$mean")
}

row() {
    # shellcheck disable=SC2086 # They are split on purpose.
    printf '  %-24s %6s s %5s MB   %6s s %5s MB\n' "$1" $root ${others:-- -}
}

if ! command -v oddrank-reduce >/dev/null; then
    echo 'skipped: built without oddrank-reduce'
    exit 0
fi
need_lammps
recorded 8 lmp -in "$MELT" -log none -screen none
mkdir job
"$BUILD_DIR/bench/multiply" out/* job "$JOB_RANKS"
oddrank merge -o merged job
echo "$JOB_RANKS ranks, $(du -sm job | cut -f1) MiB of records, a profile of $(($(stat -c %s merged) / 1000000)) MB"
printf '  %-24s %17s   %17s\n' Processes 'Process 0' 'Each other'
reduce 2 out
row '2, on 8 ranks only'
for processes in ${PROCESSES:-1 2 4 8}; do
    reduce "$processes" job
    cmp reduced merged
    row "$processes"
done
read -r root_seconds root_megabytes <<<"$root"
read -r seconds megabytes <<<"$others"
ratio=$(calculate "$root_seconds / $seconds")
target "of $processes processes, the first takes $ratio times the others' time (under 1.25)" "$ratio < 1.25"
ratio=$(calculate "$root_megabytes / $megabytes")
target "and $ratio times their memory (under 1.25)" "$ratio < 1.25"
