#!/usr/bin/env bash
# What --values costs: against memcpy, and on LAMMPS's melt. Settings: PAIRS, RANKS, MELT.
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$(dirname "$0")/../common.bash"
export ODDRANK_VALUES=on

loop_seconds() {
    "$1" "$RANKS" lmp -in "$MELT" -log none | awk '/^Loop time of/ { print $4 }'
}

"$MPICC" -O2 -o speed "$SOURCE_DIR/bench/values/speed.c"
recorded 1 ./speed >speeds
awk 'BEGIN { printf "%-8s %10s %12s %14s %6s\n", "type", "bytes", "memcpy ns", "fingerprint ns", "speed" }
    { printf "%-8s %10d %12.0f %14.0f %6.2f\n", $1, $2, $3, $4, $3 / $4 }' speeds
for size in 32768 262144 1048576 134217728; do
    ratio=$(awk -v size=$size '$1 == "double" && $2 == size { printf "%.2f", $3 / $4 }' speeds)
    target "$size bytes of doubles are fingerprinted at $ratio of memcpy's speed (at least 0.5)" "$ratio >= 0.5"
done

need_lammps
run_pairs "${PAIRS:-20}" loop_seconds >pairs
# Each buffer is priced as one of 32 KB, which is more than melt's mean on two ranks or more.
buffers=$(oddrank diff --json out out | jq ".values.compared / $RANKS")
price=$(awk '$1 == "double" && $2 == 32768 { print $4 }' speeds)
seconds=$(awk '{ sum += $1 } END { print sum / NR }' pairs)
estimate=$(calculate "$buffers * $price / $seconds / 1e7")
# shellcheck disable=SC2016 # awk's fields.
interval '($2 / $1 - 1) * 100' >result
read -r mean low high <result
echo "LAMMPS melt, $RANKS ranks, $seconds s: $buffers buffers of each rank x $price ns = $estimate%"
echo "  $(wc -l <pairs) pairs of runs: $mean% slower (95% interval $low% to $high%)"
target "melt slows by $estimate% from its fingerprints, by at least $low% in runs (both at most 3%)" \
    "$estimate <= 3 && $low <= 3"
