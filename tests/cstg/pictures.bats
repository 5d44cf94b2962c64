#!/usr/bin/env bats
# What pictures show, and what they leave out.
load ../common
load helpers

# tree FILE RARE: 3,000 heavy edges, and a light path to "rare" that ends in the weight RARE.
tree() {
    awk -v rare="$2" 'BEGIN { print "digraph {"
        for (i = 1; i <= 3000; i++) printf "f%d -> f%d [label=%d]\n", (i - 1) / 4, i, 100000 - i
        print "f2999 -> deep [label=3] deep -> rare [label=" rare "] }" }' >"$1"
}

@test "a huge graph is drawn pruned, says so, and keeps its whole DOT" {
    tree in.dot 1
    run -0 graphMergeMultiple -T dot,svg out in.dot
    [[ $output == *'pruned, showing 80 of 3002 edges'* ]]
    shows out.svg Pruned f0 f1
    [[ $(grep -c 'class="edge"' out.svg) == 80 && $(edges out.dot | wc -l) == 3002 ]]
    graphMergeMultiple -T svg --max-edges 10 out in.dot
    [[ $(grep -c 'class="edge"' out.svg) == 10 ]]
}

@test "a huge diff shows what differs, however light, and the way there" {
    tree a.dot 1
    tree b.dot 3
    graphDiff -T svg a.dot b.dot diff
    shows diff.svg f0 f2 f11 f46 f187 f749 f2999 deep rare −2 '1 vs 3' 'more, or only, in b.dot'
    [[ $(grep -c 'class="edge"' diff.svg) == 8 ]]
}

@test "a diff of equal graphs says so" {
    graph a.dot 'a -> b [label=4]'
    graphDiff -T svg a.dot a.dot diff
    shows diff.svg 'equal: no edge differs' '= 4'
}

@test "odd ranks are named, also when the edge is light and the graph huge" {
    awk 'BEGIN { print "digraph { metric=calls ranks=\"0-7\""
        for (i = 0; i < 200; i++) print "main -> f" i " [label=8000 by_rank=\"0-7:1000\"]"
        print "main -> skipped [label=6 by_rank=\"0-1:1 3-6:1\"]"
        print "main -> extra [label=2 by_rank=\"5:2\"]"
        print "main -> halves [label=12 by_rank=\"0-3:1 4-7:2\"] }" }' >in.dot
    graphMergeMultiple -T dot,svg out in.dot
    lines_are "$(attribute odd_ranks out.dot)" 'main>extra 5' 'main>skipped 2,7'
    shows out.svg skipped 'ranks 2,7: 0' 'others: 1' extra 'rank 5: 2' 'others: 0' Orange
}

@test "polling hides no odd rank and makes none" {
    graph in.dot 'metric=calls ranks="0-3"' \
        'a -> test [label=93 by_rank="0-2:1 3:90" polls=93 polls_by_rank="0-2:1 3:90"]' \
        'main -> a [label=131 by_rank="0:9 1-2:11 3:100" polls=93 polls_by_rank="0-2:1 3:90"]'
    graphMergeMultiple -T dot,svg out in.dot
    lines_are "$(attribute odd_ranks out.dot)" 'main>a 0'
    shows out.svg 'rank 0: 8' 'others: 10' Dashed
}

@test "an empty graph has a picture" {
    graph in.dot
    graphMergeMultiple -T svg,png out in.dot
    shows out.svg 'No stack was counted.'
    [[ $(head -c 4 out.png) == $'\x89PNG' ]]
}

@test "a layout that takes too long costs only the pictures" {
    awk 'BEGIN { srand(1); print "digraph {"
        for (i = 0; i < 6000; i++) printf "f%d -> f%d [label=1]\n", rand() * 600, rand() * 600; print "}" }' >in.dot
    echo earlier >out.pdf
    run -2 graphMergeMultiple --max-edges 6000 --layout-timeout 1 out in.dot
    [[ $output == *'out.pdf: not drawn'*'Graphviz did not finish in 1 s'* ]]
    [[ $(cat out.pdf) == earlier && $(edges out.dot | wc -l) -gt 5000 && ! -e out.ps ]]
}
