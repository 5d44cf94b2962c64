#!/usr/bin/env bash
# How often the margins hold the false share, which is known, and the volume's mean over the runs.
# Settings: RUNS, THREADS, PROBABILITY, CPU_SECONDS (of each run), EXPERIMENTS.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

need_watchpoints
"$MPICC" -g -O2 -pthread -o experiments "$SOURCE_DIR/bench/sharing/experiments.c"
p=${PROBABILITY:-0.31}
for experiment in ${EXPERIMENTS:-false_plain false_atomic false_scattered}; do
    for ((run = 0; run < ${RUNS:-40}; run++)); do
        watched sharing 1 ./experiments "$experiment" "${THREADS:-2}" "$p" "${CPU_SECONDS:-1}"
        sharing_of '[.false_fraction, .false_margin // 1, .volume_ns / .judged_ns, .volume_margin] | join(" ")'
    done >runs
    awk -v name="$experiment" -v p="$p" '
        function tell(what, held, margins) {
            printf "%s %s: %s in %d of %d runs (95%%), with a mean margin of %.1f points\n",
                (held >= 0.9 * NR ? "met:   " : "missed:"), name, what, held, NR, 100 * margins / NR
        }
        { held += ($1 - p) ^ 2 <= $2 ^ 2; shares += $1; margins += $2
          volume[NR] = $3; margin[NR] = $4; volumes += $3; volume_margins += $4 }
        END {
            tell(sprintf("the false share (%s; mean %.2f) is held", p, shares / NR), held, margins)
            for (i = 1; i <= NR; i++)
                near += (volume[i] - volumes / NR) ^ 2 <= margin[i] ^ 2
            tell(sprintf("the mean volume (%.2f) is held", volumes / NR), near, volume_margins)
        }' runs
done
