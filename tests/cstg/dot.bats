#!/usr/bin/env bats
# graphDiff, graphMerge and graphMergeMultiple on DOT files.
load ../common
load helpers

pair() {
    graph a.dot 'main -> same [label=5]' 'main -> more [label=9]' 'main -> less [label=1]' 'main -> gone [label=2]'
    graph b.dot 'main -> same [label=5]' 'main -> more [label=1]' 'main -> less [label=3]' 'main -> new [label=4]'
}

@test "a diff is A minus B, in the original's colours and layout" {
    pair
    graphDiff a.dot b.dot diff
    lines_are "$(cat diff.dot)" 'digraph trace {' 'node [shape=box];' \
        '  "gone" [color = green]' '  "new" [color = red]' \
        '  "main" -> "gone" [label=2] [penwidth=7] [color=green];' \
        '  "main" -> "less" [label=-2] [penwidth=7] [color=red];' \
        '  "main" -> "more" [label=8] [penwidth=21] [color=green];' \
        '  "main" -> "new" [label=-4] [penwidth=14] [color=red];' \
        '  "main" -> "same" [label=0] [penwidth=1] [color=gray];' '}'
    lines_are "$(ls diff.*)" diff.dot diff.pdf diff.ps
}

@test "merges add, and adding a diff to B gives A" {
    pair
    graphMerge a.dot b.dot sum
    lines_are "$(edges sum.dot)" 'main>gone 2' 'main>less 4' 'main>more 10' 'main>new 4' 'main>same 10'
    graphMergeMultiple many b.dot a.dot
    cmp sum.dot many.dot
    lines_are "$(ls sum.* many.*)" many.{dot,pdf,ps} sum.{dot,pdf,ps}
    graphDiff -T dot a.dot b.dot diff
    graphMerge -T dot b.dot diff.dot b
    lines_are "$(edges b.dot)" 'main>gone 2' 'main>less 1' 'main>more 9' 'main>new 0' 'main>same 5'
}

@test "a byte order mark may come right before the first word" {
    printf '\xef\xbb\xbfdigraph { a -> b [label=1] }\r\n' >word.dot
    printf '\xef\xbb\xbf# a comment\ndigraph { a -> b [label=2] }\n' >comment.dot
    graphMerge -T dot word.dot comment.dot sum
    lines_are "$(edges sum.dot)" 'a>b 3'
}

@test "any valid DOT is read" {
    printf '\xef\xbb\xbf' >in.dot
    sed 's/$/\r/' >>in.dot <<'END'
/* Comments, defaults, chains, subgraphs, ports, joined strings and parallel edges. */
DiGraph "one" { edge [label = "2"]
    a -> b -> c; subgraph cluster_x { c -> { d e } [label=<3>] }
    a:port -> b [color=blue, label=" +10 "] // again
    "f" + "g" -> <h> [label=-1] "%i" -> "%j"
}
strict digraph { a -> b [label=50] a -> b [label=100] }
END
    graphMergeMultiple -T dot out in.dot
    lines_are "$(sed -n 's/ \[pen.*//p' out.dot)" '  "%i" -> "%j" [label=2]' '  "a" -> "b" [label=112]' \
        '  "b" -> "c" [label=2]' '  "c" -> "d" [label=3]' '  "c" -> "e" [label=3]' '  "fg" -> "h" [label=-1]'
}

@test "names keep their escapes from file to file" {
    graph in.dot '"a\nb" -> "c\\d" [label=1]' '"e\"f" -> "" [label=2]'
    graphMergeMultiple -T dot,svg out in.dot
    lines_are "$(edges out.dot)" "$(edges in.dot)"
}

@test "weights have 64 bits, and overflow is an error" {
    graph big.dot 'a -> b [label=9223372036854775806]'
    graph one.dot 'a -> b [label=1]'
    graph least.dot 'a -> b [label=-9223372036854775808]'
    graph beyond.dot 'a -> b [label=9223372036854775808]'
    graphMerge -T dot,svg big.dot one.dot out
    lines_are "$(edges out.dot)" 'a>b 9223372036854775807'
    graphDiff -T dot,svg least.dot least.dot none
    lines_are "$(edges none.dot)" 'a>b 0'
    refuses 'one.dot: the weight of "a" -> "b" overflows 64 bits' graphMerge out.dot one.dot out
    refuses 'overflows 64 bits' graphDiff least.dot one.dot out
    refuses 'beyond.dot: the weight of "a" -> "b" overflows' graphMerge one.dot beyond.dot out
}

@test "a missing, truncated or foreign graph is refused" {
    pair
    graphMerge -T dot a.dot b.dot out
    head -c -3 a.dot >cut.dot
    : >empty.dot
    stack 0 a b >stacks.txt
    { cat a.dot && echo '/* open'; } >comment.dot
    { cat a.dot && echo 'digraph { a ->'; } >second.dot
    graph unlabelled.dot 'a -> b'
    graph fraction.dot 'a -> b [label=1.5]'
    graph exponent.dot 'a -> b [label=1e3=0]'
    refuses 'missing.dot: cannot read: No such file' graphDiff a.dot missing.dot out
    refuses '.: cannot read: Is a directory' graphDiff . a.dot out
    refuses 'cut.dot: not DOT, or cut short (syntax error in line 5' graphDiff a.dot cut.dot out
    refuses 'second.dot: not DOT, or cut short' graphMerge second.dot a.dot out
    refuses 'exponent.dot: not DOT' graphMerge exponent.dot a.dot out
    refuses 'empty.dot: holds no graph' graphMerge a.dot empty.dot out
    # Since Graphviz 13, an open comment after the last graph is only a comment.
    ! grep -q 'define HAVE_AGREADLINE' "$BUILD_DIR/config.h" ||
        refuses 'comment.dot: ends inside a comment' graphMerge comment.dot a.dot out
    refuses 'tracerSum makes a graph' graphMergeMultiple out a.dot b.dot stacks.txt
    refuses 'not a DOT file' graphMergeMultiple out "$BASH"
    refuses 'the label of "a" -> "b" is ""' graphMerge a.dot unlabelled.dot out
    refuses 'the label of "a" -> "b" is "1.5"' graphMerge a.dot fraction.dot out
}

# of_rank RANK WEIGHT
of_rank() {
    graph "r.$1.dot" "metric=calls ranks=$1" "main -> send [label=$2 by_rank=\"$1:$2\"]"
}

@test "ranks' parts add up in any order, and can be picked out again" {
    for rank in {0..11}; do of_rank "$rank" $((rank == 10 ? 7 : 9)); done
    graphMergeMultiple -T dot all r.*.dot
    lines_are "$(attribute by_rank all.dot)" 'main>send 0-9:9 10:7 11:9'
    lines_are "$(attribute odd_ranks all.dot)" 'main>send 10'
    graphMerge -T dot all.dot r.3.dot twice
    lines_are "$(attribute by_rank twice.dot)" 'main>send 0-2:9 3:18 4-9:9 10:7 11:9'
    graphMergeMultiple -T dot --ranks 9-10,50 some r.*.dot
    lines_are "$(edges some.dot)" 'main>send 16'
    refuses 'has none of the ranks asked for, only ranks 0-11' graphDiff --ranks 50 all.dot all.dot out
}

@test "ranks are dropped where they would not add up to the label" {
    of_rank 0 5
    graph plain.dot 'main -> send [label=1]'
    run -0 graphMerge -T dot r.0.dot plain.dot out
    [[ $output == *'do not tell ranks apart'* ]]
    lines_are "$(edges out.dot)$(attribute by_rank out.dot)" 'main>send 6'
    sed 's/label=5/label=8/' r.0.dot >edited.dot
    graphMergeMultiple -T dot out edited.dot
    lines_are "$(edges out.dot)$(attribute by_rank out.dot)" 'main>send 8'
}

@test "graphs of different metrics or kinds of node do not mix" {
    graph calls.dot 'metric=calls nodes=functions' 'main -> send [label=1]'
    graph bytes.dot 'metric=bytes nodes=functions' 'main -> send [label=8]'
    graph sites.dot 'metric=calls nodes=sites' '"main at a.c:3" -> send [label=5]'
    refuses 'bytes.dot: its metric is bytes' graphDiff calls.dot bytes.dot out
    refuses 'add --nodes functions' graphMerge calls.dot sites.dot out
    refuses 'calls.dot: has functions and no sites' graphMerge --nodes sites calls.dot sites.dot out
    graphMerge -T dot --nodes functions calls.dot sites.dot out
    lines_are "$(edges out.dot)" 'main>send 6'
}

# sites FILE LINE:CALLEE...
sites() {
    local site statements=('metric=calls nodes=sites')
    for site in "${@:2}"; do statements+=("\"main at a.c:${site%:*}\" -> ${site#*:} [label=1]"); done
    graph "$1" "${statements[@]}"
}

@test "a diff follows sites to their new lines, and keeps a new site apart" {
    sites a.dot 10:send 11:send 12:recv 13:wait
    sites b.dot 10:probe 11:send 12:send 13:recv 14:wait
    graphDiff -T dot,svg a.dot b.dot diff
    lines_are "$(edges diff.dot)" "main at a.c:10'>probe -1" 'main at a.c:10>send 0' \
        'main at a.c:11>send 0' 'main at a.c:12>recv 0' 'main at a.c:13>wait 0'
    shows diff.svg 'a.c:13 → 14'
}

@test "another branch of the same build is not taken for a moved site" {
    sites a.dot 5:init 10:send 30:wait
    sites b.dot 5:init 20:send 30:wait
    graphDiff -T dot a.dot b.dot diff
    lines_are "$(edges diff.dot | grep send)" 'main at a.c:10>send 1' 'main at a.c:20>send -1'
}
