#!/usr/bin/env bats
# Graphs of a span of a run. tests/report/fabricate_course.c says what happens when.
load ../common
load ../cstg/helpers

REBUILD='main>rebuild"\x1b'

setup_file() {
    export JOB=$BATS_FILE_TMPDIR/job
    "$BUILD_DIR/tests/report/fabricate_course" --crash "$JOB" 8 40
}

# below_main FILE: its edges, but for the start-up's.
below_main() {
    edges "$1" | grep -v '>main '
}

# milliseconds FILE: those, rounded.
milliseconds() {
    below_main "$1" | awk '{ printf "%s %.0f\n", $1, $2 / 1e6 }'
}

# weights OPTION...
weights() {
    tracerSum -T dot "$@" "$JOB" graph && below_main graph.dot
}

@test "a span weighs all time, with a core or without, and names a rank that has far more" {
    tracerSum -T dot,svg,gexf --from 20 --to 22.5 "$JOB" after
    lines_are "$(milliseconds after.dot)" "$REBUILD 1667" 'main>relax 18333' \
        'relax>MPI_Allreduce 12333'
    lines_are "$(attribute odd_ranks after.dot)" '__libc_start_main>main 5' "$REBUILD 5"
    shows after.svg 'from 20 s to 22.5 s'
    for file in after.{dot,svg,gexf}; do
        grep -q 'folded into their callers' "$file"
    done
    xmllint --noout after.gexf
}

@test "a span has samples, time, calls and growth, and no other metric" {
    lines_are "$(weights --from 37 --metric samples)" "$REBUILD 200" 'main>relax 630'
    lines_are "$(weights --from 37 --metric calls)" 'main>relax 168' 'relax>MPI_Allreduce 168'
    lines_are "$(weights --metric growth)" 'main>remember 200000000'
    tracerSum -T dot --from 37 --metric time "$JOB" graph
    lines_are "$(milliseconds graph.dot)" 'main>relax 12700' 'relax>MPI_Allreduce 12700'
    refuses 'no metric "bytes" for a span of the run; a span has wall_time, samples, time' \
        tracerSum --to 4 --metric bytes "$JOB" graph
}

@test "time counts from the job's start, whichever ranks are asked for, in any unit" {
    for time in 3 3s '3 s' 3000ms 0.05min 0.05m ' 3 Seconds' 2s1000ms '0 days 3 s' 3e9ns; do
        lines_are "$(weights --to "$time" --metric calls --ranks 1 | grep MPI)" 'relax>MPI_Allreduce 48'
    done
    weights --to 3 --metric calls --per-rank --nodes sites
    lines_are "$(edges graph.0.dot | grep MPI)" 'relax at heat.c:10>MPI_Allreduce 72'
    grep -qF 'span="0-3000000000"' graph.0.dot
}

@test "a merged profile gives the same span" {
    oddrank merge -o job.profile "$JOB"
    tracerSum -T dot --from 3.5 "$JOB" records
    tracerSum -T dot --from 3.5 job.profile merged
    cmp records.dot merged.dot
}

@test "graphDiff scales the longer span down to the shorter, on either side" {
    tracerSum -T dot --from 2 --to 4 "$JOB" before
    tracerSum -T dot --from 20 --to 28 "$JOB" after
    graphDiff -T dot,svg after.dot before.dot diff
    lines_are "$(milliseconds diff.dot)" "$REBUILD 1333" 'main>relax -1333' \
        'relax>MPI_Allreduce 8267'
    shows diff.svg 'from 20 s to 28 s, minus from 2 s to 4 s, each per 2 s'
    graphDiff -T dot --ranks 5 before.dot after.dot diff
    lines_are "$(milliseconds diff.dot)" "$REBUILD -1333" 'main>relax 1333' \
        'relax>MPI_Allreduce 133'
}

@test "a whole run is no span, so that a diff shows a longer one as longer" {
    tracerSum -T dot --metric wall-time "$JOB" whole
    grep -q 'metric="wall_time"' whole.dot
    lacks 'span=' whole.dot
}

@test "neighbouring spans merge into one, and other graphs are compared unscaled, with a word" {
    for span in 4-5 5-7 8-12; do
        tracerSum -T dot --metric calls --from "${span%-*}" --to "${span#*-}" "$JOB" "$span"
    done
    graphMerge -T dot 5-7.dot 4-5.dot joined
    graphDiff -T dot joined.dot 8-12.dot diff
    lines_are "$(edges diff.dot | grep MPI)" 'relax>MPI_Allreduce 0'
    run -0 graphMerge -T dot 4-5.dot 8-12.dot apart
    [[ $output == *'do not make one span'* ]]
    run -0 graphDiff -T dot apart.dot 4-5.dot diff
    [[ $output == *'only one of the graphs is of a span'* ]]
    lines_are "$(edges diff.dot | grep MPI)" 'relax>MPI_Allreduce 768'
}

@test "a pruned diff of times keeps the largest change before light edges of one side" {
    local header='graph [metric=samples depends_on_timing=true]'
    graph a.dot "$header" 'main -> solve [label=900]' 'main -> stray'{1,2,3}' [label=1]'
    graph b.dot "$header" 'main -> solve [label=100]'
    graphDiff -T svg --max-edges 2 a.dot b.dot diff
    shows diff.svg solve
}

@test "a span that is cut short, or finer than the windows, is told" {
    run -0 tracerSum -T dot --from 11 --to 1h "$JOB" graph
    [[ $output == *'the timeline ends at 40 s, and so does the span' ]]
    run -0 tracerSum -T dot --from 5 --to 5.1 "$JOB" graph
    [[ $output == *'an average over 1 s or more' ]]
}

@test "bad spans, and inputs without a timeline, are refused" {
    "$BUILD_DIR/tests/export/fabricate" old
    stack 1 f main >stacks.txt
    refuses 'the span from 41 s lies outside the run, whose timeline ends at 40 s' \
        tracerSum --from 41 "$JOB" graph
    refuses '--to 4 is not after --from 5' tracerSum --from 5 --to 4 "$JOB" graph
    refuses "--to 0 is not after the job's start" tracerSum --to 0 "$JOB" graph
    for time in '' soon -1 nan inf 1e999 '4 weeks' 1,5 1:30 1h30 '1 200' 1.2.3 0x10 s; do
        refuses "--from takes a time since the job's start" tracerSum --from="$time" "$JOB" graph
    done
    refuses 'none of the ranks asked for' tracerSum --to 4 --ranks 9 "$JOB" graph
    refuses 'old: has no timeline, which --to needs' tracerSum --to 4 old graph
    refuses '--from needs records' tracerSum --from 1 stacks.txt graph
}
