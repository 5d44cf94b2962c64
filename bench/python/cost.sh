#!/usr/bin/env bash
# What Python's frames add to an mpi4py call and to a sample, 20 frames deep. Settings: PYTHON, PAIRS.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

cost=("$PYTHON" "$SOURCE_DIR/bench/python/cost.py")

time_calls() {
    "$1" 1 "${cost[@]}" calls
}

time_loop() {
    if [[ $1 == bare ]]; then "${cost[@]}" loop; else recorded_alone "${cost[@]}" loop; fi
}

least() {
    cut -d' ' -f"$1" pairs | sort -g | sed -n 1p
}

run_pairs 5 time_calls >pairs
added=$(calculate "$(least 3) - $(least 1)" 0)
target "a call takes $(least 1) ns bare, and $added ns more recorded (at most 300)" "$added <= 300"
share=$(calculate "$added / $(least 2)" 4)
target "that is $share of the $(least 2) ns of traceback.extract_stack() (under 0.1)" "$share < 0.1"

# Runs vary by more than the target, so a sample is priced where there are 20 times as many.
ODDRANK_SAMPLE=2000 run_pairs "${PAIRS:-20}" time_loop >pairs
estimate=$(calculate "($(least 2) / $(least 1) - 1) * 100 / 20")
run_pairs "${PAIRS:-20}" time_loop >pairs
# shellcheck disable=SC2016 # They are awk's.
interval '($2 / $1 - 1) * 100' >result
read -r mean low high <result
echo "  $(wc -l <pairs) pairs of runs: $mean% slower (95% interval $low% to $high%)"
target "sampling slows a loop of pure Python by $estimate%, by at least $low% in runs (both under 1%)" \
    "$estimate < 1 && $low < 1"
