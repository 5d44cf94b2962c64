#!/usr/bin/env bash
# The slowdown of hpcc's HPL and RandomAccess. Settings: PAIRS (of whole runs), POLLING_PAIRS (of
# RandomAccess alone), RANKS, ORDER (of HPL's matrix).
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

example=/usr/share/doc/hpcc/examples/_hpccinf.txt

hpl_seconds() {
    rm -f hpccoutf.txt
    "$1" "$RANKS" hpcc >&2
    awk -F = '{ value[$1] = $2 } END { print value["HPL_time"]; exit value["Success"] != 1 }' hpccoutf.txt
}

# With its check. The job is ended after that section, which is its first.
random_access_seconds() {
    local end='End of MPIRandomAccess section.'
    rm -f hpccoutf.txt
    # shellcheck disable=SC2016 # The inner shell expands them.
    "$1" "$RANKS" sh -c 'LD_PRELOAD= sh -c "$0" "$1" $$ & exec hpcc' \
        'until grep -qsF "$0" hpccoutf.txt; do sleep 0.2; kill -0 "$1" || exit; done; kill -9 "$1"' \
        "$end" >/dev/null 2>&1 || true
    grep -qF "$end" hpccoutf.txt
    awk '/Real time used/ && ++seen <= 2 { sum += $(NF - 1) } END { print sum }' hpccoutf.txt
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
run_pairs "${PAIRS:-2}" hpl_seconds >pairs
copy_records_between_sections

calls=$(in_hpl calls)
polls=$(in_hpl failed_polls)
slowdown HPL "$calls" "$polls" 1 2
slowdown_target HPL
calls=$(events after-random-access calls)
polls=$(events after-random-access failed_polls)
run_pairs "${POLLING_PAIRS:-15}" random_access_seconds >pairs
slowdown RandomAccess "$calls" "$polls" 1 2
read -r mean _ <result
target "RandomAccess, which polls after each update, slows by $mean% (under 5%)" "$mean < 5"
