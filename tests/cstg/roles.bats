#!/usr/bin/env bats
# Which differences between ranks are a role, and which are odd.
load ../common
load helpers

# odd_edges METRIC 'CALLER CALLEE WEIGHT...'...: with a weight for each rank. "9/7" has 7 in MPI.
odd_edges() {
    printf '%s\n' "${@:2}" | awk -v metric="$1" '
        NR == 1 { printf "digraph { metric=%s unit=%s depends_on_timing=%s ranks=\"0-%d\"\n", metric,
            metric == "bytes" ? "bytes" : "count", metric == "samples" ? "true" : "false", NF - 3 }
        { sum = in_mpi = 0; parts = waits = ""
          for (i = 3; i <= NF; i++) { split($i, value, "/"); sum += value[1]; in_mpi += value[2]
              parts = parts " " i - 3 ":" value[1]; waits = waits " " i - 3 ":" value[2] + 0 }
          printf "%s -> %s [label=%d by_rank=\"%s\" in_mpi=%d in_mpi_by_rank=\"%s\"]\n", $1, $2, sum, parts, in_mpi, waits }
        END { print "}" }' >in.dot
    graphMergeMultiple -T dot out in.dot && attribute odd_ranks out.dot || echo failed
}

@test "rank 0 may do the output, also through a function that all ranks use" {
    lines_are "$(odd_edges calls 'main output 6 0 0 0' 'output share 6 0 0 0' 'main step 100 100 100 100' \
        'step share 100 100 100 100' 'share Bcast 106 100 100 100')" ''
}

@test "a rank that skips calls is odd beside that, even rank 0" {
    local output=('main output 6 0 0 0' 'output Recv 6 0 0 0')
    lines_are "$(odd_edges calls "${output[@]}" 'main halo 90 100 100 100' 'halo Get 90 100 100 100')" \
        'halo>Get 0' 'main>halo 0'
    lines_are "$(odd_edges calls "${output[@]}" 'main halo 100 100 0 100' 'halo Get 100 100 0 100')" \
        'halo>Get 2' 'main>halo 2'
}

@test "a rank that skips whole steps differs in one place" {
    local edges=('main step 27 30 30 30' 'main Barrier 1 1 1 1') part
    for part in a b c; do edges+=("step $part 9 10 10 10" "$part Put$part 9 10 10 10"); done
    [[ $(odd_edges calls "${edges[@]}" | grep -c ' 0$') == 7 ]]
}

@test "the ends of a chain have fewer neighbours, and hide no fault between them" {
    lines_are "$(odd_edges calls 'halo Get 50 100 100 100 100 100 100 50')" ''
    lines_are "$(odd_edges calls 'halo Get 50 100 100 90 100 100 100 50')" 'halo>Get 3'
}

@test "ranks that do as one with a role does share it" {
    lines_are "$(odd_edges calls 'main pairs 9 0 9 9 9 9 9 9' 'main a 0 5 0 0 0 0 0 0' 'main b 0 5 0 0 0 0 0 0' \
        'main c 0 5 0 0 0 5 0 0' 'main Barrier 1 1 1 1 1 1 1 1' 'a Put 0 5 0 0 0 0 0 0' 'b Put 0 5 0 0 0 0 0 0' \
        'c Get 0 5 0 0 0 5 0 0')" ''
}

@test "masters and servers answer all their clients, unlike a rank that takes another branch" {
    lines_are "$(odd_edges calls 'ask Send 30 10 10 10' 'hear Recv 30 10 10 10')" ''
    lines_are "$(odd_edges calls 'put Send 5 5 5 0 5 5 5 0' 'serve Recv 0 0 0 15 0 0 0 15')" ''
    lines_are "$(odd_edges calls 'put Send 5 5 5 0' 'serve Recv 0 0 0 5')" 'put>Send 3' 'serve>Recv 3'
    lines_are "$(odd_edges calls 'ask Send 10 10 30 10')" 'ask>Send 2'
}

@test "a rank that differs in many places has a role of its own" {
    local edges=('main Barrier 1 1 1 1') part
    for part in a b c; do edges+=("main $part 10 10 10 20" "$part Send$part 10 10 10 20"); done
    lines_are "$(odd_edges calls "${edges[@]}")" ''
}

@test "ranks that agree on more messages are not odd, nor are those that agree by chance" {
    lines_are "$(odd_edges calls 'halo Send 48 48 67' 'halo Recv 48 67 48')" ''
    lines_are "$(odd_edges calls 'halo MPI_Sendrecv 63 63 63 63 63 63 54 54')" ''
    lines_are "$(odd_edges calls 'main solve 30 30 32' 'solve Send 10 12 15' 'solve Recv 20 18 17')" ''
}

@test "where the work is divided unevenly, any size may differ" {
    lines_are "$(odd_edges bytes 'mesh Send 80 88 80 80')" 'mesh>Send 1'
    lines_are "$(odd_edges bytes 'mesh Send 80 88 80 80' 'atoms Gather 51 48 50 47')" ''
}

@test "of samples, a slow rank is odd, but not one that waits, writes the output or has other work" {
    lines_are "$(odd_edges samples 'main relax 900 400 400 400' 'main sum 0 0 500/500 0')" 'main>relax 0'
    lines_are "$(odd_edges samples 'main step 900 400 400 400' 'step write 500 0 0 0')" ''
    lines_are "$(odd_edges samples 'main pairs 400 400 400 0' 'main mesh 0 0 0 400')" ''
}

@test "a diff of samples names the rank that work moved to, though the sum is the same" {
    odd_edges samples 'main relax 400 400' && mv out.dot good.dot
    odd_edges samples 'main relax 420 370' && mv out.dot again.dot
    odd_edges samples 'main relax 700 90' && mv out.dot bad.dot
    graphDiff -T svg good.dot bad.dot diff
    shows diff.svg '800 ≈ 790' 'rank 0: −300' 'others: +310'
    graphDiff -T svg good.dot again.dot diff
    hides diff.svg Orange
}
