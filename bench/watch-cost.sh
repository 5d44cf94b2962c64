#!/usr/bin/env bash
# What each kind of --watch costs real programs, in CPU time and memory. A bare and a watched run
# have their cores by turns: see watch_cost_turns.c. A pair of runs with next to no work gives the
# cost of starting and ending, which is told apart.
# Settings: PAIRS, KINDS, PROGRAMS, and WORK (a factor for the length of the runs).
# shellcheck source-path=SCRIPTDIR source=waste/common.bash
source "$(dirname "$0")/waste/common.bash"
# shellcheck source-path=SCRIPTDIR source=time/programs.bash
source "$SOURCE_DIR/bench/time/programs.bash"

# Each of these makes the input for so many times its work, and sets `command` and `threads`.
lammps() {
    sed "s/^run.*/run $(($1 * 1500))/" "$MELT" >in.melt
    command=(lmp -in in.melt -log none) threads=1
}

# It allocates all the time, and watching follows the heap.
openfoam() {
    lengthen_openfoam 1 plain
    sed -i "s/^endTime.*/endTime $(($1 * 700 + 1))e-4;/" system/controlDict
    command=(icoFoam) threads=1
}

# Its tables fit in the caches. With xz's own, two bare runs differ by more than the target.
compress() {
    seq $(($1 * 2400000)) >numbers
    command=(xz -T2 '--lzma2=preset=6,dict=64KiB' --block-size=512KiB -c numbers) threads=2
}

# script FOLDER VARIABLE...: runs the command there.
script() {
    echo "cd $1 && exec env ODDRANK_COMMAND_PID=\$\$ $(printf '%q ' "${@:2}" "${command[@]}") >/dev/null 2>errors"
}

# one_pair WORK: "BARE_SECONDS BARE_KB SECONDS KB"
one_pair() {
    rm -rf "watched-$1/out"
    taskset -c "$cores" ./turns "$(script "bare-$1")" \
        "$(script "watched-$1" LD_PRELOAD="$RECORDER" ODDRANK_DIR=out ODDRANK_WATCH="$kind")" </dev/null ||
        ! tail {bare,watched}-"$1"/errors >&2
}

# As `interval`, but of the median: now and then a run of xz takes an eighth longer, even a bare one.
median() {
    awk "{ print $1 }" pairs | sort -g | awk -f "$SOURCE_DIR/bench/watch-cost.awk"
}

# shellcheck disable=SC2016 # The expressions are for awk.
judge() {
    local most=3 cost low high milliseconds megabytes
    [[ $kind != sharing ]] || most=5
    oddrank report --json watched-1/out | jq -e '[.waste, .sharing] | any(length > 0)' >/dev/null
    read -r cost low high < <(median '(($3 - $7) / ($1 - $5) - 1) * 100')
    read -r milliseconds _ < <(median '($7 - $5) * 1000')
    read -r megabytes _ < <(median '($4 - $2) / 1024')
    target "$kind costs $subject $cost% (95% interval $low% to $high%; $most%)" "$high <= $most"
    target "    with $milliseconds ms to start and end, and $megabytes MB (10 MB)" "$megabytes < 10"
}

need_watchpoints
"$MPICC" -O2 -o turns "$SOURCE_DIR/bench/watch_cost_turns.c"
first_core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
for subject in ${PROGRAMS:-lammps openfoam compress}; do
    for folder in {bare,watched}-{0,1}; do
        rm -rf "$folder" && mkdir "$folder" && cd "$folder" || exit
        "$subject" $((${folder#*-} * ${WORK:-1}))
        cd ..
    done
    cores=$first_core-$((first_core + threads - 1))
    for kind in ${KINDS:-dead-stores silent-stores silent-loads sharing}; do
        for ((pair = 0; pair < ${PAIRS:-$((threads > 1 ? 12 : 9))}; pair++)); do
            working=$(one_pair 1)
            idle=$(one_pair 0)
            echo "$working $idle"
        done >pairs
        judge
    done
done
"$MPICC" -O2 -o allocate "$SOURCE_DIR/bench/sharing/allocate.c"
echo "        malloc and free take $(./allocate) ns alone, and $(watched sharing 1 ./allocate) ns with sharing"
