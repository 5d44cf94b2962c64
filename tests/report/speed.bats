#!/usr/bin/env bats
# Samples, threads' time, settings and waste, in the report, the diff and the graphs.
load helpers

# job RANKS FOLDER [TRAIT...]: fabricate_speed.c has the traits.
job() {
    "$BUILD_DIR/tests/report/fabricate_speed" "$@"
}

@test "functions have their own samples and their callees', and a recursive one counts once" {
    job 4 slow slow
    report 0 --json slow
    holds '.samples | .total == 3200 and .period_ns == 10000000 and
        .self == {relax: 1900, MPI_Allreduce: 900, sort: 400} and
        .with_callees == .self + {step: 3200, main: 3200}'
    report 0 --json --ranks 1 slow
    holds '.samples.self == {relax: 700, sort: 100}'
}

@test "a rank that computes longer is named with the function, even one of two" {
    for ranks in 2 8; do
        job "$ranks" "slow$ranks" slow
        report 0 "slow$ranks"
        says_in out 'Rank 1 computed longer than its peers: 8 s, usually 5 s.'
        says_in out 'in relax (heat.c:61): 7 s, usually 4 s.'
    done
    says_in out 'rank 1 samples 700, usually 400 relax'
    tracerSum --metric samples -T dot slow8 graph
    grep '"step" -> "relax".*odd_ranks="1"' graph.dot
    lacks 'oddrank.so|progress|sort.*odd_ranks' graph.dot
}

@test "chance and another sampling rate single nobody out" {
    job 500 one
    job 500 two dense
    report 0 --json one
    holds '.samples.slow_ranks == [] and .outliers == [] and (.classes | length) == 1'
    holds 'has("crowding") or has("waste") | not'
    oddrank diff --json one two >out
    holds '.speed == [] and .settings == [] and .paths == []'
    tracerSum --metric samples -T dot one graph
    lacks odd_ranks graph.dot
}

@test "nor do the few and heavy samples of a long run, though a slow rank still shows" {
    job 200 one long
    job 200 two long
    report 0 --json one
    holds '.samples.slow_ranks == [] and .outliers == []'
    oddrank diff --json one two >out
    holds '.speed == []'
    tracerSum --metric samples -T dot one graph
    grep -q 'sample_weight=16' graph.dot
    lacks odd_ranks graph.dot

    job 200 light long unweighted
    report 0 --json light
    holds '.samples.slow_ranks != []'
    job 200 slow long slow
    report 0 --json slow
    holds '[.samples.slow_ranks[].slowest] == [1]'
    run oddrank diff --json one slow
    jq -e '.speed | length == 1' <<<"$output"
}

@test "a thread's time is split, and sleeping helpers show only on request" {
    job 4 slow slow
    report 0 slow
    section 'Time by' <<'END'
Time by thread
  Ranks               Threads   Wall  Computing  MPI  OpenMP wait  Kernel  Blocked  No core
  4 ranks             main      10 s        57%  22%           0%      5%      15%       0%
                      4 others  10 s        60%   0%          40%      0%       0%       0%
  rank 1 (least MPI)  main      10 s        80%   0%           0%      5%      15%       0%
                      1 other   10 s        60%   0%          40%      0%       0%       0%
  rank 0 (most MPI)   main      10 s        50%  30%           0%      5%      15%       0%
                      1 other   10 s        60%   0%          40%      0%       0%       0%
END
    report 0 --ranks 2 slow
    says_in out '101002 heat\x1b[2J 10 s 0% 0% 0% 0% 100% 0% 4-5'
    report 0 --json slow
    holds '.thread_times | length == 12 and all(.time_ns | (add - 2 * .wall | fabs) < 10)'
}

@test "a wait for cores is put down to a rank's threads, to other ranks or to outsiders" {
    job 8 bound bound
    report 0 bound
    says_in out 'Too few cores for ranks 0-7: rank 0 waited for one 48% of the time, as its 2 busy threads'
    says_in out 'share core 0 of n0. Give each rank 2 cores'
    job 8 stacked stacked
    report 0 stacked
    says_in out 'Too few cores for ranks 0-1'
    says_in out '4 busy threads of several ranks share cores 0-1 of n0'
    job 8 noisy noisy
    report 0 --json noisy
    holds '[.crowding[] | [.cause, .ranks]] == [["outside", "1"]]'
}

@test "all of it fits a screen for many ranks" {
    job 2000 big slow stacked watched wasteful
    report 0 big
    (($(wc -l <out) <= 50 && $(wc -L <out) <= 100))
    says_in out 'Rank 1 computed longer' 'Too few cores' 'higher on rank 1'
}

@test "a diff shows settings first, then who got slower where, and neither is a finding" {
    job 4 good OMP_NUM_THREADS=2 UCX_TLS=rc FI_PROVIDER=tcp
    job 4 bad slow bound OMP_NUM_THREADS=4 $'OMP_PLACES=\e[2J' FI_PROVIDER=tcp
    oddrank diff good bad >out
    diff -u - <(head -5 out) <<'END'
Changed settings
  OMP_NUM_THREADS  4, was 2
  OMP_PLACES       \x1b[2J, was unset
  UCX_TLS          unset, was rc
  cores per rank   1, was 2
END
    says_in out 'NO FINDING'
    says_in out 'Rank 1 spent more time in relax (heat.c:61): 7 s, was'
    says_in out 'Ranks 0-3 spent more time waiting for a core: 4 s'
    oddrank diff --json good bad >out
    holds '[.speed[] | select(.function) | [.function, .ranks, .bad]] == [["relax", "1", 7e9]]'
    holds '.settings[2] == {name: "UCX_TLS", ranks: "0-3", good: "rc"}'
    job 4 old old
    oddrank diff --json old good >out
    holds '.settings == [] and .speed == []'
}

@test "waste has a margin, a weight and pairs with advice" {
    job 1 dead watched
    report 0 --json dead
    holds '.waste["dead-stores"] | .fraction == 0.25 and (.margin * 1e4 | round) == 2109 and
        .weight == "time" and [.pairs[] | [.share, .first[-1].function, .second[-1].function]] ==
        [[0.75, "memset", "fill"], [0.25, "swap", "MPI_Recv"]]'
    report 0 dead
    says_in out '25% (+/- 21) of stores are overwritten before anything reads them, weighted by time.'
    says_in out 'stored in memset, from clear (grid.c:9), step (heat.c:70)'
    says_in out 'Clear or copy only'
    says_in out 'MPI fills this buffer'
    job 1 exact watched exact
    report 0 --json exact
    holds '.waste["dead-stores"] | [.fraction, .margin, .weight] == [0.25, 0, "bytes"]'
}

@test "fractions go by the speed of loops" {
    job 1 timed timed
    report 0 --json timed
    holds '.waste["dead-stores"] | .has_speeds and (.fraction * 100 | round) == 90 and .margin < 0.15'
    report 0 timed
    says_in out 'weighted by time and the speed of the code'
}

@test "a short run that met only slow code gives a range, since a fast loop may have been missed" {
    job 1 slow slow-code
    report 0 slow
    says_in out '45% to 100% of stores write'
}

@test "silent stores that lie far apart are compared with memory, and no higher rate is advised" {
    job 1 distant distant
    report 0 distant
    says_in out 'a higher rate would not help'
    job 1 compared distant compared
    report 0 compared
    says_in out '100% of the waste is in update (grid.c:30)'
    lacks 'stored again' out
    report 0 --json compared
    holds '.waste["silent-stores"] | .compared_with_memory and .fraction == 1 and
        (.margin * 100 | round) == 49 and .lines[0].site.margin < 0.01'
}

@test "too few samples give no number, and a watch that did not run gives a note" {
    job 2 brief watched brief ODDRANK_WATCH=dead-stores
    report 0 brief
    says_in out 'too few samples'
    says_in out 'or with --sample 1000'
    lacks 'did not run|of the waste' out
    report 0 --json brief
    holds '.waste["dead-stores"] | .too_few_samples and (has("fraction") | not)'
    job 2 refused ODDRANK_WATCH=dead-stores
    report 0 refused
    says_in out 'ranks 0-1: --watch was asked for and did not run'
    job 2 off ODDRANK_WATCH=off
    report 0 off
    lacks 'did not run' out
}

@test "a rank that wastes more stands out, and a fix shows in the diffs" {
    job 4 before watched wasteful
    job 4 after watched fixed
    report 0 before
    says_in out 'The waste is higher on rank 1: 75% (+/- 4), usually 25%.'
    lacks 'dead_stores' out
    oddrank diff before after >out
    says_in out 'Dead stores: 0.0% (+/- 0.1), was 38% (+/- 15).'
    tracerSum --metric dead_stores -T dot before before
    tracerSum --metric dead-stores -T dot after after
    grep '"clear" -> "memset" \[label=300\]' before.dot
    graphDiff -T dot before.dot after.dot gone
    grep '"clear" -> "memset" \[label=300\].*green' gone.dot
}

@test "a real slow rank is named, and a stripped function is one function" {
    compile lopsided.c -fopenmp -I"$SOURCE_DIR"
    cp "$BATS_FILE_TMPDIR/lopsided" app
    start=$(nm app | awk '$3 == "relax" { sub(/^0*/, "", $1); print $1 }')
    export OMP_NUM_THREADS=2
    record even 2 ./app -1
    user_ns=$(record uneven 2 ./app 1)
    report 0 --json uneven
    holds '[.samples.slow_ranks[] | [.ranks, .function]] == [["1", "relax"]]'
    holds "any(.thread_times[]; .rank == 1 and .time_ns.computing > $user_ns * 5 / 6 and .time_ns.blocked > 0)"
    holds "120 * .samples.period_ns / $user_ns | . > 0.7 and . < 1.4"
    oddrank diff --json even uneven >out
    holds '[.speed[] | select(.function) | [.ranks, .function]] == [["1", "relax"]]'
    strip app
    "$BUILD_DIR/tests/io/show_profile" --save uneven >/dev/null
    rm app
    report 0 --json uneven
    holds ".samples.self[\"app+0x$start\"] >= 130"
}
