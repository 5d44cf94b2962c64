#!/usr/bin/env bash
# The slowdown of hpcc's HPL and RandomAccess. Settings: PAIRS, RANKS, ORDER (of HPL's matrix).
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

example=/usr/share/doc/hpcc/examples/_hpccinf.txt

# Prints the seconds of HPL, and of RandomAccess with its check.
section_seconds() {
    rm -f hpccoutf.txt
    "$1" "$RANKS" hpcc >&2
    awk -F = '{ value[$1] = $2 } END {
        print value["HPL_time"], value["MPIRandomAccess_time"] + value["MPIRandomAccess_CheckTime"]
        exit value["Success"] != 1 }' hpccoutf.txt
}

# hpcc runs RandomAccess first and HPL last, so two copies of the live records part their calls.
copy_records_between_sections() {
    local job line
    rm -rf out
    : >hpccoutf.txt
    recorded "$RANKS" ODDRANK_STORAGE=mapped hpcc &
    job=$!
    tail --pid=$job -n +1 -f hpccoutf.txt | while read -r line; do
        case $line in
        'End of MPIRandomAccess section.') cp -r out after-random-access ;;
        'End of LatencyBandwidth section.') cp -r out before-hpl ;;
        esac
    done
    wait $job
}

# in_hpl METRIC
in_hpl() {
    local all before
    all=$(events out "$1")
    before=$(events before-hpl "$1")
    echo $((all - before))
}

need_program hpcc hpcc
sed -E "s/^[0-9]+( +Ns)/${ORDER:-2000}\1/; s/^[0-9]+( +Ps)/1\1/; s/^[0-9]+( +Qs)/$RANKS\1/" \
    "$example" >hpccinf.txt
measure_call_costs
run_pairs "${PAIRS:-10}" section_seconds >pairs
copy_records_between_sections

calls=$(in_hpl calls)
polls=$(in_hpl failed_polls)
slowdown HPL "$calls" "$polls" 1 3
slowdown_target HPL
calls=$(events after-random-access calls)
polls=$(events after-random-access failed_polls)
slowdown 'RandomAccess (bound by polling; no target)' "$calls" "$polls" 2 4
