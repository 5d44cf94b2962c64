#!/usr/bin/env bash
# The verdict on jobs that are multiplied from LAMMPS's melt example on 8 ranks: of FEW ranks from
# records in the cache, and of MANY and MOST from a profile. MOST=1000000 takes 9 GB in $TMPDIR,
# 2.5 GB of memory and some minutes. The kind `long` has full timelines, and takes a minute to record.
# Settings: FEW, MANY, MOST, KINDS, MELT.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"
FEW=${FEW:-10000} MANY=${MANY:-100000} ODD=5

# A preload in front of the recorder, which makes a rank block.
build_staller() {
    "$MPICC" -O2 -D_GNU_SOURCE -shared -fPIC -o inject.so "$here"/../campaign/{inject,doze}.c -ldl
}

# record_lammps KIND: in the folder KIND. When hung, the odd rank blocks among its last calls,
# where the others wait in a collective: only such a hang can be multiplied.
record_lammps() {
    local melt=(lmp -in "$MELT" -log none -screen none) calls
    rm -rf out injected
    if [[ $1 == hung ]]; then
        bare 8 LD_PRELOAD=./inject.so INJECT_LOG=injected "${melt[@]}"
        calls=$(awk -v odd=$ODD '$2 == odd { print $3 }' injected)
        bare 8 LD_PRELOAD="./inject.so:$RECORDER" INJECT="block $ODD $((calls - 10))" \
            INJECT_LOG=injected ODDRANK_DIR=out ODDRANK_TIMEOUT=3 "${melt[@]}" &>/dev/null || true
    elif [[ $1 == long ]]; then
        sed 's/^run.*/timer timeout 60 every 100\nrun 100000000/' "$MELT" >long.in
        recorded 8 lmp -in long.in -log none -screen none
    else
        recorded 8 "${melt[@]}"
    fi
    mv out/* "$1"
}

row() {
    printf '  %-32s %6.2f s %6d MB\n' "$1" "$seconds" "$megabytes"
}

# multiply KIND TO RANKS: sets $expected, which the verdict must match.
multiply() {
    if [[ $1 == hung ]]; then
        expected="^HUNG.* Rank $("$BUILD_DIR/bench/multiply" "$@" $ODD) "
    else
        "$BUILD_DIR/bench/multiply" "$@"
        expected="^FINISHED"
    fi
}

# bytes_per_rank JOB: of each after the first four, whose chunk and paths they share.
bytes_per_rank() {
    oddrank merge --ranks 0-3 -o half "$1"
    oddrank merge --ranks 0-7 -o whole "$1"
    echo $((($(stat -c %s whole) - $(stat -c %s half)) / 4))
    rm half whole
}

from_records() {
    mkdir job
    multiply "$1" job "$FEW"
    [[ ! -e $1/.timeout ]] || cp "$1/.timeout" job
    sync -f job
    echo "$FEW ranks, $1, $(du -sm job | cut -f1) MiB of records"
    measure verdict oddrank report job
    row report
    grep -q "$expected" verdict.txt
    measure graph tracerSum job graph
    row tracerSum
    grep -q "ranks=\"0-$((FEW - 1))\"" graph.dot
    measure merge oddrank merge -o merged job
    row "merge, into $(calculate "$(stat -c %s merged) / 1e6" 1) MB"
    measure again oddrank report merged
    row "report on that"
    cmp verdict.txt again.txt
    local real made=$(($(stat -c %s merged) / FEW))
    real=$(bytes_per_rank "$1")
    target "a multiplied rank takes $made bytes, and a real one $real (at least 80% of that)" "$made >= 0.8 * $real"
    rm -r job merged
}

# from_profile KIND RANKS SECONDS MEGABYTES
from_profile() {
    multiply "$1" merged "$2"
    sync -f merged
    size=$(($(stat -c %s merged) / 1000000))
    measure verdict oddrank report merged
    grep -q "$expected" verdict.txt
    target "a report on $2 $1 ranks takes $seconds s (under $3)" "$seconds < $3"
    target "and $megabytes MB (under $4)" "$megabytes < $4"
    target "their profile has $size MB (under $(($2 / 2500)))" "$size < $2 / 2500"
    rm merged
}

need_lammps
build_staller
for kind in ${KINDS:-hung finished}; do
    record_lammps "$kind"
    from_records "$kind"
    from_profile "$kind" "$MANY" 3 250
    [[ -z ${MOST:-} ]] || from_profile "$kind" "$MOST" 40 2500
done
