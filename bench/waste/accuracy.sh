#!/usr/bin/env bash
# The waste detectors' errors on kernels whose truth is known, in percentage points.
# Settings: SECONDS_EACH (of CPU time), KERNELS (a pattern), ODDRANK_SAMPLE.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

# errors PATTERN: "MEDIAN WORST" of the matching scores.
errors() {
    awk "$1"' { print $6 }' scores | sort -n |
        awk '{ error[NR] = $1 } END { print (error[int((NR + 1) / 2)] + error[int(NR / 2) + 1]) / 2, error[NR] + 0 }'
}

need_watchpoints
"$MPICC" -g -O2 -fopenmp -D_GNU_SOURCE -o kernels "$SOURCE_DIR/bench/waste/kernels.c"
echo '      kernel           function (~: tolerance) true  found error samples'
./kernels | grep -E "${KERNELS:-.}" | while read -r name kind ranks; do
    watched "$kind" "$ranks" ./kernels "$name" "${SECONDS_EACH:-12}" >truth
    "$SHOW_WASTE" "${kind/-/_}" out >measured
    awk -v kernel="$name" -f "$SOURCE_DIR/bench/waste/score.awk" truth measured
done | tee scores

read -r median worst < <(errors '/^site/')
target "each site's fraction is off by $median at the median and $worst at worst (2 and 8)" \
    "$median <= 2 && $worst <= 8"
wrong=$(grep -c '^pair.* wrong' scores || true)
target "the wrong pair comes first in $wrong of $(grep -c ^pair scores) kernels (0)" "$wrong == 0"
read -r median worst < <(errors '/^whole.*several-sites/')
target "with several sites, the whole is off by $median and $worst (2 and 8)" \
    "$median <= 2 && $worst <= 8"
held=$(grep -c '^margin.* holds' scores || true) count=$(grep -c ^margin scores)
target "the margin holds the true whole in $held of $count kernels (95%)" "$held >= int(0.95 * $count)"
