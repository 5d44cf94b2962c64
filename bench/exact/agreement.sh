#!/usr/bin/env bash
# The sampled waste detectors against the exact engine on real programs, in percentage points.
# The exact engine gets each input once. Sampling gets it REPEATS times, at RATE samples a second.
# Sources, programs and exact records stay in CACHE: remove its exact/ when that engine changes.
# Further settings: PROGRAMS, KINDS, MIRROR (of Debian), and KEEP (a folder for the sampled records).
# shellcheck source-path=SCRIPTDIR source=../waste/common.bash
source "$(dirname "$0")/../waste/common.bash"
# shellcheck source=programs.bash
source "$SOURCE_DIR/bench/exact/programs.bash"

CACHE=${CACHE:-$BUILD_DIR/bench/agreement}
export OMP_WAIT_POLICY=passive
unset OMP_NUM_THREADS

need_watchpoints
need_lammps
mkdir -p "$CACHE/exact"
for name in ${PROGRAMS:-$TUNED $UNTUNED}; do
    if [[ ! -d $CACHE/exact/$name ]]; then
        "prepare_$name" 1
        timeout 900 oddrank exact -o "$name" -a dead-stores,silent-stores,silent-loads \
            "${program[@]}" >output 2>log || ! cat log >&2
        for kind in dead_stores silent_stores silent_loads; do
            "$SHOW_WASTE" "$kind" "$name" lines >"$name/$kind"
        done
        mv "$name" "$CACHE/exact"
    fi
    "prepare_$name" "${REPEATS:-8}"
    [[ " $TUNED " == *" $name "* ]] && set=tuned || set=untuned
    for kind in ${KINDS:-dead-stores silent-stores silent-loads}; do
        ODDRANK_SAMPLE=${RATE:-4000} watched "$kind" 1 "${program[@]}" >output 2>log || ! cat log >&2
        "$SHOW_WASTE" "${kind/-/_}" out lines >sampled
        awk -v run="$set $name $kind" -f "$SOURCE_DIR/bench/exact/compare.awk" \
            "$CACHE/exact/$name/${kind/-/_}" sampled
        [[ -z ${KEEP-} ]] || { rm -rf "${KEEP:?}/$name-$kind" && mv out "$KEEP/$name-$kind"; }
    done
done >compared
awk -f "$SOURCE_DIR/bench/exact/agreement.awk" compared
