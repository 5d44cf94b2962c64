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

# width SVG LABEL: of the edge with that label, in hundredths of a point.
width() {
    xmllint --xpath "round(100 * //*[@class = 'edge'][*[. = '$2']]/*[local-name() = 'path']/@stroke-width)" "$1"
}

@test "widths rise with the weight, and tell a third from the whole and a million from a thousand" {
    local weights=(1 1000 1001 1000000 333333333 1000000000) widths=() weight
    for weight in "${weights[@]}"; do echo "main -> f$weight [label=$weight]"; done >edges
    graph in.dot "$(<edges)"
    graphMergeMultiple -T svg out in.dot
    for weight in "${weights[@]}"; do widths+=("$(width out.svg "$weight")"); done
    printf '%s\n' "${widths[@]}" | sort -cnu
    ((widths[3] > widths[1] * 4 / 3 && widths[5] > widths[4] * 3 / 2))
}

@test "a pruned diff keeps the largest changes, however many light edges are new" {
    graph a.dot 'main -> solve'{1..30}' [label=9000]' 'main -> new'{1..200}' [label=1]'
    graph b.dot 'main -> solve'{1..30}' [label=1000]'
    graphDiff -T svg a.dot b.dot diff
    shows diff.svg solve{1..30} new1
}

@test "a difference within noise is drawn as equal, and the DOT keeps it" {
    local header='graph [metric=samples depends_on_timing=true]'
    graph a.dot "$header" 'main -> '{'same [label=110]','stray [label=2]','long [label=103000]','more [label=200]'}
    graph b.dot "$header" 'main -> '{'same [label=100]','long [label=100000]','more [label=100]'}
    graphDiff -T dot,svg a.dot b.dot diff
    shows diff.svg '110 ≈ 100' '2 ≈ 0' '103000 ≈ 100000' +100
    lines_are "$(edges diff.dot)" 'main>long 3000' 'main>more 100' 'main>same 10' 'main>stray 2'
    [[ $(width diff.svg '103000 ≈ 100000') -lt $(width diff.svg +100) ]]
    run -1 grep '#dafbe1' diff.svg
}

@test "the way to a change is not taken for noise" {
    local header='graph [metric=samples depends_on_timing=true]'
    graph a.dot "$header" 'main -> step [label=10100]' 'step -> '{'solve [label=10000]','write [label=100]'}
    graph b.dot "$header" 'main -> step [label=10000]' 'step -> solve [label=10000]'
    graphDiff -T svg a.dot b.dot diff
    shows diff.svg '10100 vs 10000'
}

@test "the noise of wall time follows the sampling period, which the DOT holds" {
    for period in 1000000 10000000; do
        local header="graph [metric=wall_time unit=duration depends_on_timing=true sample_ns=$period]"
        graph a.dot "$header" 'main -> solve [label=200000000]'
        graph b.dot "$header" 'main -> solve [label=100000000]'
        graphMergeMultiple -T dot a a.dot
        graphDiff -T svg a.dot b.dot "$period"
    done
    shows 1000000.svg '+100 ms'
    shows 10000000.svg '200 ms ≈ 100 ms'
    graph fast.dot 'graph [metric=samples sample_ns=1000000]'
    graph slow.dot 'graph [metric=samples sample_ns=10000000]'
    run -0 graphDiff -T dot fast.dot slow.dot diff
    [[ $output == *'sampled at different rates'* ]]
}

@test "a chain of unnamed frames is one box, and leaves room for other edges" {
    graph in.dot 'edge [label=5]' 'main -> "z+0x1" -> "z+0x2" -> "z+0x3" -> "z+0x4" -> { "z+0x5" write }' \
        '"y+0x1" -> "y+0x2" -> "y+0x1"'
    graphMergeMultiple -T dot,svg --max-edges 6 out in.dot
    shows out.svg z+0x1 '→ 2 more → z+0x4' z+0x5 write y+0x1 y+0x2
    hides out.svg 'z.0x[23]|Pruned'
    [[ $(edges out.dot | wc -l) == 8 ]]
}

@test "Graphviz draws our DOT whatever the names, and so do we" {
    local name='ns::pick<(1)+(2)>(int&;&nothing;)'
    stack 0 "$name+0x1d" 'a&;b' main >stacks.txt
    tracerSum -T dot,svg stacks.txt out
    dot -Tsvg out.dot | xmllint --noout -
    shows out.svg ns::pick +0x1d 'a&amp;;b'
}
