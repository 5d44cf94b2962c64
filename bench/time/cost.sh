#!/usr/bin/env bash
# What the timeline and the reductions add to a rank's record and to its CPU time.
# Settings: OTHER_BUILD (the build folder of a version without them, such as commit 7420369; without
# it only the sections are measured), PAIRS, RANKS, PROGRAMS, ROUNDS, and in seconds LENGTH and LONG.
here=$(dirname "$(realpath "$0")")
[[ -z ${OTHER_BUILD:-} ]] || OTHER_BUILD=$(realpath -m "$OTHER_BUILD")
LENGTH=${LENGTH:-10}
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"
# shellcheck source-path=SCRIPTDIR source=programs.bash
source "$here/programs.bash"

# The builds go by the names that run_pairs uses.
declare -A recorders=([recorded]=$RECORDER [bare]=${OTHER_BUILD:-}${RECORDER#"$BUILD_DIR"})
if [[ -n ${OTHER_BUILD:-} && ! -f ${recorders[bare]} ]]; then
    echo "cost.sh: ${recorders[bare]}: no such recorder; OTHER_BUILD must be a build folder" >&2
    exit 1
fi
if ((LENGTH < 5)); then
    echo "cost.sh: LENGTH must be at least 5" >&2
    exit 1
fi
"$MPICC" -O2 -I"$SOURCE_DIR" -o sections "$here/sections.c"

# What sections prints for each rank of the latest run.
measure_records() {
    local record
    for record in job/out/*/rank-*.rec; do ./sections "$record"; done
}

# thread_ns PID...: the time now, and how long the recorders' threads have run.
thread_ns() {
    local pid names
    for pid in "$@"; do
        names=$(grep -lx oddrank /proc/"$pid"/task/*/comm)
        cat "${names%comm}schedstat"
    done | awk -v now="$EPOCHREALTIME" '{ sum += $1 } END { printf "%s %.0f\n", now, sum }'
}

# Prints the percentage of a core that the mean rank's thread takes, after its eager first 2 s.
watch_threads() {
    local tries pids from to before after
    for ((tries = 0; tries < 600; tries++)); do
        ! compgen -G "job/out/*/rank-$((RANKS - 1)).rec" >/dev/null || break
        sleep 0.05
    done
    sleep 2.5
    mapfile -t pids < <(measure_records | cut -d ' ' -f 6)
    thread_ns "${pids[@]}" >readings
    sleep $((LENGTH - 4))
    thread_ns "${pids[@]}" >>readings
    { read -r from before && read -r to after; } <readings
    calculate "($after - $before) / ($to - $from) / $RANKS / 1e7" 5
}

# run_program BUILD: prints the thread's percentage, and the bytes of the largest record.
run_program() {
    rm -rf job
    run_setup "$scratch/job" "$subject-$RANKS-plain" LD_PRELOAD="${recorders[$1]}" &
    local thread
    thread=$(watch_threads)
    wait $!
    [[ $(<job/status) == 0 ]] || ! cat job/output >&2
    measure_records >"sizes-$1"
    [[ $1 == bare ]] || oddrank report --json job/out >report.json
    echo "$thread $(sort -n -k 4 "sizes-$1" | awk 'END { print $4 }')"
}

# reduction_ns BUILD
reduction_ns() {
    RECORDER=${recorders[$1]} ROUNDS=${ROUNDS:-31} measure_call_costs
    added_ns allreduce
}

# measure PAIRS
measure() {
    local name="$subject for $LENGTH s" windows paces reductions heartbeats mean rate calls
    if [[ -n ${OTHER_BUILD:-} ]]; then run_pairs "$1" run_program; else run_program recorded; fi >pairs
    read -r _ windows paces reductions _ heartbeats _ < <(awk '{ print $1 + $2 + $3, $0 }' sizes-recorded |
        sort -rn)
    echo "$name, $RANKS ranks, with windows of $heartbeats heartbeats"
    target "$windows bytes of windows, $paces of paces and $reductions of reductions (together under 32,000)" \
        "$windows > 0 && $windows + $paces + $reductions < 32000"
    [[ -n ${OTHER_BUILD:-} ]] || return 0

    # Samples find other paths in each run, so this figure varies.
    mean=$(awk '{ sum += $4 - $2 } END { printf "%.0f\n", sum / NR }' pairs)
    target "the whole record is $mean bytes larger than the other build's (under 32,000)" "$mean < 32000"

    rate=$(jq '([.calls | to_entries[] | select(.key | test("^MPI_I?(all)?reduce$"; "i")).value] | add // 0)
        / .ranks / .mpi_time.run_ns * 1e9 | round' report.json)
    calls=$(calculate "$rate * $reduction / 1e7" 4)
    awk '{ print "  the recorder'\''s thread: " $3 "% against " $1 "%" }' pairs
    echo "  reductions:            $rate a second x $reduction ns = $calls%"
    mean=$(awk -v calls="$calls" '{ sum += $3 - $1 } END { printf "%.4f\n", sum / NR + calls }' pairs)
    target "$mean% more CPU time (under 0.05%)" "$mean < 0.05"
}

if [[ -n ${OTHER_BUILD:-} ]]; then
    run_pairs 4 reduction_ns >pairs
    # shellcheck disable=SC2016 # For awk.
    interval '$2 - $1' >result
    read -r reduction low high <result
    echo "a reduction takes $reduction ns more (95% interval $low to $high)"
    # Noise must not pay for the thread.
    is_true "$reduction > 0" || reduction=0
else
    echo "skipped: the CPU time and the whole record, which need OTHER_BUILD"
fi
for subject in ${PROGRAMS:-lammps gromacs openfoam}; do
    measure "${PAIRS:-2}"
done

# The last program again, until its windows have merged twice.
LENGTH=${LONG:-32}
measure 1
if ! awk '$5 < 4 { exit 1 }' sizes-recorded; then
    echo "cost.sh: the windows did not merge twice in $LENGTH s; raise LONG" >&2
    exit 1
fi
