#!/usr/bin/env bats
# No tool replaces what it reads, or follows a link in an output folder.
load helpers

LOST=', and would be lost'

@test "a graph tool spares its inputs, however they are spelled" {
    graph good.dot 'a -> b [label=1]'
    graph bad.dot 'a -> b [label=2]'
    ln good.dot hard.dot
    ln -s bad.dot soft.dot
    ln -s . here
    cp good.dot good.svg
    { stack 1 'app(main+0x1)'; } >text.dot
    refuses "good.dot: is an input$LOST" graphDiff good.dot bad.dot good
    refuses "hard.dot: is the input good.dot$LOST" graphDiff -T dot good.dot bad.dot hard
    refuses "soft.dot: is the input bad.dot$LOST" graphDiff -T dot good.dot bad.dot soft
    refuses "is the input bad.dot$LOST" graphDiff -T dot good.dot bad.dot "$PWD/here/./bad"
    refuses "good.svg: is an input$LOST" graphMerge -T dot,svg good.svg bad.dot good
    refuses "text.dot: is an input$LOST" tracerSum -T dot text.dot text
}

@test "a sum replaces an input only if it keeps all of it" {
    fabricate hang 4 job
    tracerSum -T dot --nodes sites job all
    graph plain.dot 'a -> b [label=1]'
    refuses "$LOST" graphMergeMultiple -T dot --ranks 0 all all.dot
    refuses "$LOST" graphMerge -T dot --nodes functions all.dot all.dot all
    graphMerge -T dot --ranks 0-3 all.dot all.dot all
    graphMerge -T dot plain.dot plain.dot plain
    graphMergeMultiple -T dot plain plain.dot plain.dot
    lines_are "$(edges plain.dot)" 'a>b 4'
}

@test "a merge replaces a source only if it keeps all of it" {
    fabricate hang 4 job
    oddrank merge -o whole job
    oddrank merge --ranks 0-1 -o part job
    refuses "whole: is an input$LOST" oddrank merge --ranks 0 -o whole whole
    refuses "is the input whole$LOST" oddrank merge --ranks 0 -o ./whole job whole
    oddrank merge --ranks 0-2 --no-binaries -o part part job
    oddrank merge -o part part job
    cmp part whole
    command -v oddrank-reduce >/dev/null || return 0
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 run ! launch 2 oddrank-reduce --ranks 0 -o whole whole
    [[ $output == *"whole: is an input$LOST"* ]]
    cmp part whole
}

@test "nothing replaces a job's names or records" {
    fabricate hang 4 job
    ln job/rank-1.rec picture-stacks.dot
    cp -r job before
    refuses "$LOST" oddrank export --format csv -o job/names.json job
    refuses "$LOST" oddrank export --format csv -o job/.timeout job
    refuses "$LOST" oddrank merge -o job/names.json job/rank-0.rec
    refuses "$LOST" tracerSum -T dot job picture-stacks
    run -2 oddrank report --html job/names.json job
    run -2 oddrank diff --html job/names.json before job
    run -2 oddrank report --draw picture -T dot job
    [[ $output == *"is the input job/rank-1.rec$LOST"* ]]
    diff -r before job
}

@test "a link is followed for writing, but not in an output folder" {
    mkdir out tables elsewhere
    fabricate hang 4 out/job-0123abcd
    echo kept >elsewhere/file
    for link in out/table out/job-0123abcd/table tables/rank-pairs.csv table; do
        ln -s "$PWD/elsewhere/file" $link
    done
    ln -s ../elsewhere out/folder
    oddrank export --format csv -o out/table out
    oddrank export --format csv -o out/job-0123abcd/table out
    oddrank export --format matrix -o tables out
    refuses 'out/folder: is a symbolic link' oddrank export --format matrix -o out/folder out
    refuses 'out/folder: is a symbolic link' tracerSum -T dot out out/folder/graph
    lines_are "$(cat elsewhere/*)" kept
    oddrank export --format csv -o table out
    cmp elsewhere/file out/table
}
