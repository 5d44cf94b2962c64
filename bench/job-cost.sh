#!/usr/bin/env bash
# The share of a core that calls, samples and the recorder's thread take from LAMMPS and GROMACS, early
# and late in a run. job_cost.c has the method. With ODDRANK_SAMPLE=100 it must miss the late target.
# Settings: PROGRAMS, RANKS, LENGTH (in seconds), MELT, KEEP (a folder for the records and blocks).
here=$(dirname "$(realpath "$0")")
[[ -z ${KEEP:-} ]] || KEEP=$(realpath -m "$KEEP")
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$here/common.bash"
# shellcheck source-path=SCRIPTDIR source=campaign/programs.bash
source "$here/campaign/programs.bash"

LENGTH=${LENGTH:-90}

# Those that return a double would need another wrapper.
functions=$(nm -D --defined-only "$RECORDER" |
    awk '$3 ~ /^MPI_[A-Z][a-z]/ && $3 !~ /^MPI_(Wti|Finalize)/ { printf "WRAP(%s) ", $3 }')
for layer in INNER OUTER; do
    "$MPICC" -O2 -D_GNU_SOURCE -D$layer -DFUNCTIONS="$functions" -I"$SOURCE_DIR" -shared -fPIC \
        -Wl,--as-needed -o $layer.so "$here/job_cost.c" -ldl
done

# run_PROGRAM SECONDS SETTING...
run_lammps() {
    sed "s/^run.*/timer timeout $1 every 100\nrun 100000000/" "$MELT" >in.melt
    bare "$RANKS" "${@:2}" lmp -in in.melt -log none
}

run_gromacs() {
    prepare_gromacs
    # shellcheck disable=SC2154 # It was just prepared.
    bare "$RANKS" "${@:2}" "${command[@]}" -nsteps -1 -maxh "$(calculate "$1 / 3600" 6)"
}

# percent FROM TO EXPRESSION: "MEAN LOW HIGH" for the blocks in those seconds, of nanoseconds a second.
percent() {
    awk -v from="$1" -v to="$2" '$1 >= from && $2 <= to' blocks >pairs
    interval "$3" | awk '{ printf "%.3f %.3f %.3f\n", $1 / 1e7, $2 / 1e7, $3 / 1e7 }'
}

# shellcheck disable=SC2016 # The expressions are for awk.
judge() {
    local name=$1 from=$2 to=$3 most=$4 mean low high steady='$5 * $6 + $7 * $8 + $9'
    percent "$from" "$to" "\$3 * (\$4 - $own_ns) + $steady" >result
    read -r mean low high <result
    target "$name: $mean% (95% interval $low% to $high%; under $most%)" "$high < $most"
    awk -v own="$own_ns" '{ calls += $3; call += $3 * ($4 - own); samples += $5; sample += $5 * $6
            beats += $7 * $8; thread += $9 }
        END { printf "        %.0f calls a second %.3f%%, %.1f samples %.3f%%, the thread %.3f%% and its wake-ups %.3f%%\n",
            calls / NR, call / NR / 1e7, samples / NR, sample / NR / 1e7, thread / NR / 1e7, beats / NR / 1e7 }' pairs
    percent "$from" "$to" "$steady" >result
    read -r mean low high <result
    echo "        without the calls: $mean% (95% interval $low% to $high%)"
}

for program in ${PROGRAMS:-lammps gromacs}; do
    if [[ $program == lammps ]]; then need_lammps; else need_program gmx_mpi gromacs; fi
    rm -rf blocks out
    "run_$program" 7 LD_PRELOAD="$scratch/OUTER.so:$scratch/INNER.so" &>log || ! cat log >&2
    # What the two libraries add to a call by themselves, at the least.
    awk '$1 > 0' blocks >pairs
    # shellcheck disable=SC2016 # For awk.
    own_ns=$(interval '$4' | cut -d ' ' -f 2)
    rm blocks
    "run_$program" "$LENGTH" LD_PRELOAD="$scratch/OUTER.so:$RECORDER:$scratch/INNER.so" \
        ODDRANK_DIR=out ODDRANK_STORAGE=mapped &>log || ! cat log >&2
    [[ -z ${KEEP:-} ]] || { mkdir -p "$KEEP/$program" && cp -r blocks out "$KEEP/$program"; }
    judge "$program in its first 12 s, at the full rate" 0 12.5 1
    ((LENGTH >= 70)) || continue
    judge "$program in its first minute" 0 61 1
    judge "$program after the first minute" 60 "$LENGTH" 0.2
done
