#!/usr/bin/env bash
# Compares healthy runs of real programs, with and without --values, and looks for odd edges in their
# graphs. A pair that differs gets a second good run, and is counted apart.
# Settings: PAIRS, SEED, PROGRAMS, KEEP (a folder for the records, which a later run reuses).
here=$(dirname "$(realpath "$0")")
[[ -z ${KEEP:-} ]] || KEEP=$(realpath -m "$KEEP")
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"
# shellcheck source-path=SCRIPTDIR source=programs.bash
source "$here/programs.bash"
KEEP=${KEEP:-$scratch/records} PAIRS=${PAIRS:-50}
read -ra programs <<<"${PROGRAMS:-lammps openfoam espresso gromacs cp2k balancing}"
export OMPI_MCA_mpi_yield_when_idle=1
sizes=(2 3 4 4 6 8)
declare -A quiet=([off]=0 [on]=0) helped=([off]=0 [on]=0)

# GROMACS as it is by default: it balances its load by the clock, so no two runs are alike.
prepare_balancing() {
    prepare_gromacs
    sed -i 's/^nsteps.*/nsteps = 200/' grompp.mdp
    gmx -quiet -nobackup grompp &>>prepared
    command=(gmx_mpi -quiet -nobackup mdrun -ntomp 1 -pin off)
}

# compare FOLDER PROGRAM RANKS VALUES
compare() {
    local run
    for run in good bad second; do
        record_fresh "$1/$run" "$3" "prepare_$2" "$3" ODDRANK_VALUES="$4"
        if [[ $run == bad ]] && oddrank diff "$1/good" "$1/bad" >diff.txt; then
            quiet[$4]=$((quiet[$4] + 1))
            return
        fi
    done
    if oddrank diff "$1/good" "$1/second" "$1/bad" >diff.txt; then
        echo "$1: needs a second good run"
        helped[$4]=$((helped[$4] + 1))
    else
        echo "$1: $(head -n 3 diff.txt)"
    fi
}

has_odd_edge() {
    local metric
    for metric in calls bytes samples; do
        tracerSum -T dot --metric $metric "$1" graph >/dev/null
        if grep -q odd_ranks graph.dot; then
            echo "$1: $(grep -c odd_ranks graph.dot) odd edges for $metric"
            return 0
        fi
    done
    return 1
}

seed_draws "${SEED:-1}"
plain=0
for ((pair = 0; pair < PAIRS; pair++)); do
    draw ${#sizes[@]}
    program=${programs[pair % ${#programs[@]}]} ranks=${sizes[drawn]}
    for values in off on; do
        compare "$KEEP/$pair-$program-$ranks-$values" "$program" "$ranks" $values
    done
    has_odd_edge "$KEEP/$pair-$program-$ranks-off/good" || plain=$((plain + 1))
done
for values in off on; do
    count=$((quiet[$values] + helped[$values]))
    target "values $values: $count of $PAIRS pairs give no finding, ${helped[$values]} with a second good run (all)" \
        "$count == $PAIRS"
done
target "$plain of $PAIRS runs have no odd edge for calls, bytes or samples (all)" "$plain == $PAIRS"
