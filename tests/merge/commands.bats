#!/usr/bin/env bats
# oddrank merge, and the commands that read its profiles.
load helpers

# recorded FOLDER COMMAND...: a run on three ranks, as a job's folder with no saved names.
recorded() {
    record out 3 "${@:2}"
    mv out/* "$1"
}

build_heat() {
    mkdir -p bin
    "$MPICC" -g -o bin/heat "$@" "$SOURCE_DIR/examples/heat.c"
}

@test "reports are the same as from the records, whatever became of the job" {
    for kind in hang hostile stripped crash cycle uneven; do
        fabricate "$kind" 8 job
        agrees oddrank report --full job
        agrees oddrank report --json --ranks 4-5 job
        rm -r job
    done
    "$BUILD_DIR/tests/report/fabricate_speed" 4 job watched OMP_NUM_THREADS=2
    agrees oddrank report --full job
    rm -r job
    "$BUILD_DIR/tests/sharing/fabricate" 4 job
    agrees oddrank report --full job
    agrees oddrank report --json job
    grep false_fraction found
    agrees oddrank export --format matrix -o written/it job
}

@test "a real job is read, drawn, exported and compared without its binary" {
    build_heat
    recorded job bin/heat 2
    agrees oddrank report --full job
    grep 'heat.c:' found
    agrees tracerSum -T dot,gexf --nodes sites --per-rank job written/graph
    agrees tracerSum -T dot --metric time --ranks 1-2 job written/graph
    for format in folded callgrind graphml csv matrix; do
        agrees oddrank export --format "$format" --ranks 0,2 -o written/it job
    done
    recorded good bin/heat
    oddrank merge -o good.profile good
    agrees oddrank diff --full good.profile job
    grep 'Rank 2' found
}

@test "the first wrong number is found in profiles, and the page is the same" {
    mkdir bin
    "$MPICC" -g -o bin/example "$SOURCE_DIR/examples/wrong_number.c"
    recorded good env ODDRANK_VALUES=on bin/example
    recorded job env ODDRANK_VALUES=on bin/example bad
    agrees oddrank report --html written/page job
    outcome oddrank diff --json good job >from-records
    grep origins from-records
    oddrank merge -o good.profile good
    rm -r good
    mv good.profile good
    agrees oddrank diff --json good job
    diff from-records found
}

@test "a diff of profiles knows a rebuilt program from a changed run" {
    build_heat
    recorded good bin/heat
    mkdir kept
    mv bin/heat kept
    build_heat -O2
    recorded job bin/heat
    export ODDRANK_SYMBOL_PATH=kept
    agrees oddrank diff --json good job
    oddrank merge -o good.profile good
    rm -r good kept
    mv good.profile good
    diff expected <(outcome oddrank diff --json good job)
}

@test "a function profile takes its program along" {
    grep -q 'define EXACT_OBSTACLE ""' "$BUILD_DIR/config.h" || skip 'built without Valgrind'
    grep -q 'define HAVE_WATCH' "$BUILD_DIR/config.h" || skip 'built without Zydis'
    mkdir bin
    cc -g -o bin/kernels "$SOURCE_DIR/tests/functions/programs/kernels.c"
    objcopy --only-keep-debug bin/kernels bin/kernels.debug
    strip bin/kernels
    timeout 120 oddrank exact -o out -a functions,footprint --own-code bin/kernels
    mv out/* job
    agrees oddrank report --full job
    agrees oddrank report --function choose job
    grep 'never ran .*unreached' found
    agrees oddrank export --format callgraph -o written/it job
    agrees oddrank export --format cfg --function choose -o written/it job
    agrees oddrank export --format mica -o written/it job
    agrees oddrank partition --budget 64K job

    oddrank merge -o whole job
    oddrank merge -o again whole job
    cmp again whole
    refuses 'whole: is an input' oddrank merge --no-binaries -o whole whole
    mkdir lean
    oddrank merge --no-binaries -o lean/profile whole
    mv bin moved
    refuses 'copy the build that ran into lean' oddrank export --format callgraph -o it lean/profile
    mv moved/* lean
    oddrank export --format callgraph -o it lean/profile
}

@test "a timeout, and a job that still ran, are remembered" {
    fabricate running 4 job
    agrees oddrank report job
    grep RUNNING found
    rm -r job
    fabricate cycle 4 job
    echo stopped >job/.timeout
    agrees oddrank report --timeout 999 job
}

@test "missing and damaged records, and missing binaries, are told now and later" {
    fabricate hang 8
    rm hang/{rank-1.rec,names.json}
    truncate -s 600 hang/rank-2.rec
    run -0 oddrank merge -o job.profile hang
    [[ $output == *'hang/rank-2.rec: truncated'* && $output == *'app: not found'* ]]
    [[ $output == *'has 6 of 8 ranks; 1 had no record, and 1 could not be read' ]]
    run -0 tracerSum -T dot job.profile graph
    [[ $output == *'job.profile: rank-2.rec: truncated'* && $output == *'rank 1: no record'* ]]
    [[ $output == *'when it was merged: '*'app: not found'* ]]
}

@test "a profile of some ranks says so, and is completed by the rest" {
    fabricate hang 8
    oddrank merge -o all hang
    oddrank merge -o some --ranks 4-6 hang
    run -1 oddrank report some
    [[ $output == *'This is 3 records of 8'* && $output != *'no record'* ]]
    refuses 'some: holds none of the ranks asked for; it has ranks 4-6' tracerSum --ranks 0 some graph
    oddrank merge -o some some hang/rank-[0-37].rec
    cmp some all
}

@test "a verdict on some ranks allows that the cause lies with the others" {
    fabricate crash 8
    oddrank merge -o bystanders --ranks 0-1 crash
    run -1 oddrank report bystanders
    says 'from outside or for a rank that is not here' \
        'This is 2 records of 8; what became of the job may lie with the others.'
    fabricate crash 2 whole
    run -1 oddrank report whole
    says 'from outside'
    [[ $output != *'not here'* && $output != *'the others'* ]]
}

@test "of two copies of a record, the later wins, and then the better named" {
    fabricate crash 8 early
    fabricate hang 8 late
    oddrank merge -o late.profile --ranks 0 late
    oddrank merge -o one --ranks 0 early late
    oddrank merge -o other --ranks 0 late early
    cmp one late.profile
    cmp other late.profile
    rm late/names.json
    oddrank merge -o one --ranks 0 late late.profile
    oddrank merge -o other --ranks 0 late.profile late
    cmp one other
    oddrank export --format folded -o /dev/stdout one | grep relax
}

@test "parts of different jobs get a warning" {
    fabricate hang 8
    fabricate crash 6
    run -0 oddrank merge -o mixed hang/rank-[01].rec crash/rank-[23].rec
    [[ $output == *'rank 2 is of '*'with 6 ranks, but rank 0 of '*'with 8; a verdict on parts'* ]]
}

@test "a failed merge explains itself, and changes no file" {
    fabricate hang 8
    fabricate crash 6
    oddrank merge -o old hang
    head -c 500 old >short
    refuses 'give -o FILE' oddrank merge hang
    refuses 'hold rank 0 of different jobs' oddrank merge -o old hang crash
    refuses 'absent: cannot read' oddrank merge -o old hang absent
    refuses 'short: truncated' oddrank merge -o old short
    refuses 'holds none of the ranks asked for; it has ranks 0-7' oddrank merge -o old --ranks 9 hang
    refuses 'rank-0.rec: is a record, and would be lost' oddrank merge -o hang/rank-?.rec
    cp "$SOURCE_DIR"/tests/storage/samples/job-*/host-*.rec .
    refuses '.rec: is a record, and would be lost' oddrank merge -o host-*.rec hang
    refuses 'cannot write' oddrank merge -o /dev/full hang
    refuses 'old: cannot write' bash -c 'ulimit -f 1; oddrank merge -o old hang'
}

@test "a large job shows its progress on a terminal, and only there" {
    fabricate hang 2000
    run -0 script -qec 'oddrank merge -o job.profile hang' /dev/null </dev/null
    [[ $output == *'Read 1000 ranks ( 50%)'* ]]
    run -1 oddrank report job.profile
    [[ $output == HUNG*'Rank 5 '* && $output != *Read\ * ]]
}

@test "a profile of format 1 stays readable" {
    run -1 oddrank report --json "$BATS_TEST_DIRNAME/format-1.profile"
    [[ $(jq -c '[.ranks, .outcome, .calls.MPI_Allreduce, .suspects[0].rank, .suspects[0].stack[-1]]' <<<"$output") == \
        '[8,"hung",13,5,{"function":"find_cell","file":"mesh.c","line":212}]' ]]
}

@test "a timeline stays readable in each format, and merges to the same bytes from either" {
    for format in 1 2; do
        sample=$BATS_TEST_DIRNAME/course-$format.profile
        (($(od -An -tu4 -j12 -N4 "$sample") == format))
        LC_ALL=C oddrank report "$sample" >"report.$format" || (($? == 1))
        oddrank merge -o "merged.$format" "$sample"
    done
    grep -qF 'Memory  :-------=======++++++*******####  100 MB to 295 MB on rank 2' report.1
    cmp report.1 report.2
    cmp merged.1 merged.2
}
