#!/usr/bin/env bash
# What the recorder adds to traffic between two ranks. The unit is a bare failed MPI_Iprobe of the
# same run, and each figure is the median of some runs. Settings: RUNS, ROUNDS.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

"$MPICC" -O2 -D_GNU_SOURCE -o rates "$SOURCE_DIR/bench/rates.c" -ldl
for ((run = 0; run < ${RUNS:-7}; run++)); do
    recorded 2 ./rates "${ROUNDS:-101}" >run
    awk 'NR == FNR { if ($1 == "failed-probe") unit = $2; next } { print $0, $3 / unit }' run run
done >runs

# against CASE TARGET TEXT
against() {
    local bare added ratio
    awk -v name="$1" '$1 == name' runs | sort -g -k 4 >sorted
    read -r _ bare added ratio < <(sed -n "$((($(wc -l <sorted) + 1) / 2))p" sorted)
    ratio=$(calculate "$ratio")
    target "$3 gains $ratio of a failed probe (at most $2): $added ns on $bare ns" "$ratio <= $2"
}

against ping-pong 0.6 "a ping-pong's latency"
against window 0.9 'each message of a window of 64'
against allreduce 0.6 'an allreduce of 8 bytes'
against failed-probe 0.15 'a failed probe'
