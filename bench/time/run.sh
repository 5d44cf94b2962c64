#!/usr/bin/env bash
# Makes a rank of an unmodified program slow down or leak, and counts how often the report says
# which, since when and where. It needs a machine that is otherwise idle.
# Settings: SEED, FAULTY and HEALTHY (numbers of runs), PROGRAMS, FUNCTIONS (of inject.c), LENGTH
# (whole seconds of steps), KEEP (a folder for the records: score.sh can score them again, and a
# campaign that was cut short goes on there).
here=$(dirname "$(realpath "$0")")
[[ -z ${KEEP:-} ]] || KEEP=$(realpath -m "$KEEP")
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"
# shellcheck source-path=SCRIPTDIR source=programs.bash
source "$here/programs.bash"

SEED=${SEED:-1}
KEEP=${KEEP:-$scratch}
START_UP=0.4 # seconds, roughly
read -ra programs <<<"${PROGRAMS:-lammps gromacs openfoam}"
sizes=(2 2 2 2 2 2 3 4)

# Seven in ten are slowdowns, and half of those compute.
usual=({rebuild_table,search_neighbours}{,} refine_cells{,,} await_licence{,,,} write_trace{,}
    flush_journal {keep_history,cache_message}{,,})
read -ra functions <<<"${FUNCTIONS:-${usual[*]}}"

# With more ranks than cores, a plain run is a busy machine too.
healthy=()
for setup in {lammps,gromacs,openfoam}-2-{dumps,busy} lammps-2-{minimize,barostat,cutoff,late} \
    gromacs-2-balancing openfoam-2-settling {lammps,gromacs,openfoam}-{2-disturbed,4-plain,3-dumps,2-plain} \
    lammps-4-minimize; do
    [[ " ${programs[*]} " != *" ${setup%%-*} "* ]] || healthy+=("$setup")
done

# run_faulty FOLDER FUNCTION
run_faulty() {
    local program ranks rank onset amount
    draw ${#programs[@]} && program=${programs[drawn]}
    draw ${#sizes[@]} && ranks=${sizes[drawn]}
    draw "$ranks" && rank=$drawn
    draw 1001 && onset=$(calculate "($LENGTH + $START_UP) * (0.2 + 0.6 * $drawn / 1000)")
    draw 1001
    case $2 in
    keep_history | cache_message) amount=$(calculate "2 * 25 ^ ($drawn / 1000)") ;;
    *) amount=$(calculate "1.5 + 3.5 * $drawn / 1000") ;;
    esac
    [[ ! -f $1/status ]] || return 0
    mkdir -p "$1"
    echo "$program $ranks $2 $rank $onset $amount" >"$1/plan"
    run_setup "$1" "$program-$ranks-plain" LD_PRELOAD="$KEEP/inject.so:$RECORDER" \
        INJECT="$2 $rank $onset $amount" INJECT_LOG="$1/injector.log"
}

# Kept records need the very file that they were made with.
mkdir -p "$KEEP"
[[ -f $KEEP/inject.so ]] ||
    "$MPICC" -g -O2 -D_GNU_SOURCE -shared -fPIC -o "$KEEP/inject.so" "$here/inject.c" -ldl

seed_draws "$SEED"
folders=()
for ((run = 0; run < ${FAULTY:-100}; run++)); do
    folders+=("$KEEP/seed-$SEED/$((run + 1))")
    # A prime stride takes each function in turn, and mixes the kinds in a short campaign.
    run_faulty "${folders[-1]}" "${functions[run * 23 % ${#functions[@]}]}"
done
for ((run = 0; run < ${HEALTHY:-50}; run++)); do
    setup=${healthy[run % ${#healthy[@]}]}
    folders+=("$KEEP/seed-$SEED/healthy-$setup-$((run + 1))")
    [[ -f ${folders[-1]}/status ]] || run_setup "${folders[-1]}" "$setup" LD_PRELOAD="$RECORDER"
done

"$here/score.sh" "${folders[@]}"
