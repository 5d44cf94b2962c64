#!/usr/bin/env bats
# Each format, as another tool reads it.
load ../common
load ../cstg/helpers

TAG='=1+2;"a,b" <c>&\x0d\x0afn=é\x1b [mark]'
FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

setup_file() {
    export JOB=$BATS_FILE_TMPDIR/job
    "$BUILD_DIR/tests/export/fabricate" "$JOB"
}

# exported FORMAT OPTION...: writes the file `out`.
exported() {
    oddrank export --format "$1" -o out "${@:2}" "$JOB"
}

read_back() {
    exported "$@" && /usr/bin/python3 "$BATS_TEST_DIRNAME/read.py" "$1" out
}

# annotated OPTION...: the costs that callgrind_annotate finds in `out`, without percentages.
annotated() {
    callgrind_annotate --threshold=100 --show-percs=no --auto=no "$@" out 2>&1 |
        sed -E 's/ +/ /g; s/^ //; s/ $//'
}

@test "folded stacks add up equal stacks, for any metric and ranks" {
    exported folded --ranks 1-2
    lines_are "$(<out)" 'main;MPI_Barrier 2' 'main;halo;MPI_Send 223'
    exported folded --ranks 0 --metric bytes --nodes sites
    lines_are "$(<out)" 'main at heat.c:10;halo at heat.c:2'{'0;MPI_Send 80','1;MPI_Send 800'} \
        'main at heat.c:11;MPI_Barrier 8'
    exported folded --metric dead-stores
    lines_are "$(<out)" 'main;clear 384'
    run -0 exported folded --metric first_seen --ranks 1-2
    [[ $output == *'first_seen does not add up'* ]]
    lines_are "$(<out)" 'main;MPI_Barrier 101' 'main;halo;MPI_Send 101'
}

@test "flamegraph.pl finds every frame and count" {
    [[ -e $FLAMEGRAPH ]] || skip 'needs flamegraph.pl, from libdevel-nytprof-perl'
    exported folded
    run -0 perl "$FLAMEGRAPH" out
    [[ $output != *Ignored* ]]
    for title in 'all (462' 'main (457' 'halo (446' '(1) odd (5' 'step\x2012 (5' '\x1b [mark] (7'; do
        [[ $output == *"$title samples"* ]]
    done
}

@test "callgrind_annotate finds own and inclusive costs, and the calls" {
    command -v callgrind_annotate || skip 'needs Valgrind'
    exported callgrind
    run -0 annotated
    [[ $output == *'Events recorded: calls bytes dead_stores'* && $output != *WARNING* ]]
    grep -qxF '462 3,696 384 PROGRAM TOTALS' <<<"$output"
    grep -qF '446 3,568 0 ???:MPI_Send' <<<"$output"
    grep -qF "7 56 0 ???:$TAG" <<<"$output"
    annotated --inclusive=yes | grep -E '^457 3,656 384 .*heat.c:main'
    annotated --inclusive=yes | grep -E '^5 40 0 .*heat.c:\(1\) odd'
    exported callgrind --metric bytes --ranks 0
    annotated --tree=calling | grep -F '880 > ???:MPI_Send (110x)'
}

@test "NetworkX reads the same graph from GEXF and GraphML" {
    /usr/bin/python3 -c 'import networkx' || skip 'needs python3-networkx'
    for format in gexf graphml; do
        lines_are "$(read_back "$format")" '(1) odd|step 12|5' 'halo|MPI_Send|446' "main|$TAG|7" \
            'main|MPI_Barrier|4' 'main|halo|446'
        lines_are "$(read_back "$format" --metric dead-stores --ranks 0,2 --nodes sites)" \
            'main at heat.c:12|clear at heat.c:30|192'
    done
}

@test "CSV has every metric, both paths of a pair, and no formula" {
    local tag=${TAG/;/\\x3b}
    lines_are "$(read_back csv | grep -v '^bytes\|^first_seen')" \
        'metric|unit|function|stack|second_stack|ranks|value' \
        'calls|count|step 12|(1) odd;step 12||1|5' \
        "calls|count|'$tag|main;$tag||1|7" \
        'calls|count|MPI_Barrier|main;MPI_Barrier||4|4' \
        'calls|count|MPI_Send|main;halo;MPI_Send||4|446' \
        'dead_stores|bytes|clear|main;clear|'{'fill|4|128','main|4|256'}
    lines_are "$(read_back csv --metric calls --per-rank --ranks 0-1 | cut -d'|' -f3,6,7)" \
        'function|rank|value' 'MPI_Barrier|'{0,1}'|1' 'MPI_Send|'{'0|110','1|111'}
}

@test "Python's csv reads the matrices, and the list of pairs agrees with them" {
    exported matrix
    read_csv() { /usr/bin/python3 "$BATS_TEST_DIRNAME/read.py" csv "out/$1.csv"; }
    lines_are "$(read_csv ranks-bytes)" 'bytes|to rank 0|to rank 1|to rank 2|to rank 3' \
        'from rank '{'0|0|100|0|0','1|0|0|200|0','2|0|0|0|300','3|400|0|0|0'}
    lines_are "$(read_csv rank-pairs)" 'from|to|messages|bytes' \
        '0|1|2|100' '1|2|2|200' '2|3|2|300' '3|0|2|400'
}

@test "a wrong request is explained, and leaves the old file" {
    echo old >out
    refuses 'has no metric "speed"; it has calls, bytes' exported csv --metric speed
    refuses 'callgrind takes no --nodes' exported callgrind --nodes sites
    refuses 'folded takes no --per-rank' exported folded --per-rank
    refuses 'mica takes no --metric' exported mica --metric calls
    refuses '--nodes takes functions or sites' exported gexf --nodes lines
    refuses 'cannot write' oddrank export --format csv -o /dev/full "$JOB"
}

@test "callgrind_annotate counts a recursion once" {
    command -v callgrind_annotate || skip 'needs Valgrind'
    "$BUILD_DIR/tests/export/fabricate" recursive recursive
    JOB=recursive exported callgrind --metric calls
    annotated --inclusive=yes | grep -E '^40 .*heat.c:split( \[.*)?$'
    annotated --inclusive=yes | grep -E "^36 .*heat.c:split'2"
}

@test "a log that standard output goes to keeps its lines" {
    echo first >log
    { oddrank export --format folded -o /dev/stdout "$JOB" && echo last; } >>log
    exported folded
    diff log <(echo first && cat out && echo last)
}

@test "no output takes the place of a record or a profile" {
    oddrank merge -o profile "$JOB"
    refuses 'profile: is a profile, and would be lost' oddrank export --format csv -o profile profile
    refuses 'profile: is a profile, and would be lost' oddrank report --html profile profile
    refuses 'rank-0.rec: is a record, and would be lost' oddrank diff --html "$JOB/rank-0.rec" "$JOB" profile
    refuses '--html needs the name of a file' oddrank report --html --json profile
}

@test "a limit on file size is an error that leaves nothing behind" {
    refuses 'page: cannot write' bash -c "ulimit -f 1; oddrank report --html page '$JOB' >/dev/null"
    [[ -z $(find . -name page -o -name '.oddrank-*') ]]
}

@test "without MPI calls, the default metric is the first that has values" {
    tar -xJf "$SOURCE_DIR/tests/pinned/jobs.tar.xz"
    for pair in sharing:samples dead-stores:dead-stores waste:dead-stores functions:instructions; do
        for format in folded gexf graphml; do
            JOB=${pair%:*} exported $format --metric "${pair#*:}"
            mv out chosen
            JOB=${pair%:*} exported $format
            grep -q main out
            diff chosen out
        done
    done
}
