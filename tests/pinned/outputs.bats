#!/usr/bin/env bats
# Holds the tools' whole output to the files in expected/, for records and for merged profiles.
# After a change that is meant, rewrite those files, and read what changed in them:
#
#     UPDATE=1 BUILD_DIR=$PWD/build bats tests/pinned/outputs.bats
load ../common

setup_file() {
    tar -xJf "$BATS_TEST_DIRNAME/jobs.tar.xz" -C "$BATS_FILE_TMPDIR"
    # Its code would show loops, which the kept profile lacks.
    objcopy -I elf64-little --only-keep-debug "$BATS_FILE_TMPDIR/waste/app"
}

# matches NAME VIEW...: transcript.sh has the views. The first reading is the one that UPDATE keeps.
matches() {
    local expected=$BATS_TEST_DIRNAME/expected/$1.txt
    "$BATS_TEST_DIRNAME/transcript.sh" "${@:2}" >found
    if [[ ${UPDATE:-} && ! -e $1.updated ]]; then
        cp found "$expected"
        touch "$1.updated"
    fi
    diff -u --label "expected/$1.txt" --label "from $reading" "$expected" found || touch differs
}

# pin NAME VIEW...: the folders `job` and `good`, and then profiles that are merged from them.
pin() {
    local reading=records side
    matches "$@"
    for side in job good; do
        [[ -e $side ]] || continue
        oddrank merge -o merged $side
        rm -r $side
        mv merged $side
    done
    reading="a new profile"
    matches "$@"
    rm -f job good
}

# kept JOB[:GOOD] VIEW...: a job of record.sh, also from the profile that release 0.1.0 wrote.
kept() {
    local job=$BATS_FILE_TMPDIR/${1%:*} good=$BATS_FILE_TMPDIR/${1#*:} name=${1/:/-against-}
    local reading="the kept profile"
    cp -r "$job" job
    [[ $job == "$good" ]] || cp -r "$good" good
    pin "$name" "${@:2}"
    cp "$job.profile" job
    cp "$good.profile" good
    matches "$name" "${@:2}"
    rm job good
}

# Every difference is shown before the test fails.
teardown() {
    [[ ! -e differs ]]
}

@test "fabricated failures" {
    local kind
    for kind in hang crash cycle patchy stripped hostile scattered; do
        fabricate $kind 8 job
        pin "fabricated-$kind" report full pictures
    done
}

@test "fabricated jobs that finish" {
    fabricate healthy 8 job
    pin fabricated-healthy report
    fabricate uneven 8 job
    pin fabricated-uneven report full rank pictures page
    fabricate healthy 8 good
    fabricate uneven 8 job
    pin fabricated-uneven-against-healthy diff diff_full diff_page
    fabricate healthy 8 good
    fabricate hang 8 job
    pin fabricated-hang-against-healthy diff
}

@test "fabricated samples and waste" {
    local speed=$BUILD_DIR/tests/report/fabricate_speed traits
    for traits in slow bound stacked noisy old watched-wasteful watched-exact watched-brief; do
        # shellcheck disable=SC2086 # Each trait is an argument.
        "$speed" 4 job ${traits//-/ }
        pin "speed-$traits" report
    done
    "$speed" 4 good watched wasteful OMP_NUM_THREADS=2 UCX_TLS=rc
    "$speed" 4 job watched fixed slow bound OMP_NUM_THREADS=4
    pin speed-changed diff diff_page
}

@test "fabricated pages, sharing and exports" {
    seq -f 'line %g of heat.c' 30 >heat.c
    touch -d 2020-01-01 heat.c
    "$BUILD_DIR/tests/html/fabricate" hang 8 job
    pin page-hang source
    "$BUILD_DIR/tests/html/fabricate" markup 8 job
    pin page-markup page
    "$BUILD_DIR/tests/html/fabricate" threaded 2 job
    pin page-threaded report source
    "$BUILD_DIR/tests/sharing/fabricate" 4 job
    pin fabricated-sharing report full matrix
    "$BUILD_DIR/tests/export/fabricate" job
    pin fabricated-exports exports matrix sum
    "$BUILD_DIR/tests/export/fabricate" job recursive
    pin fabricated-recursion exports
}

@test "real hangs and mismatches" {
    local name
    for name in early_return local_test lone_error root_error halo-lock; do
        kept $name report
    done
    kept send_first report pictures
    kept wrong_tag report rank pictures
    kept halo-loop report full pictures page sum
}

@test "real jobs with an injected fault" {
    local name
    for name in heat-skip-2 ring-block-3 ring-exit-1 lu-spin-1 lu-crash-0 lu-skip-3 lu-drop-2; do
        kept $name report
    done
    kept ring-crash-2 report rank page
}

@test "real runs compared" {
    kept heat-bad:heat-good diff diff_page
    kept heat-skip-2:heat-good diff
    kept values-good report
    kept values-bad:values-good diff diff_full diff_page
    kept functions:functions-small diff diff_page
}

@test "real analyses" {
    kept dead-stores report page exports
    kept sharing report page matrix
    kept footprint report page mica
    kept waste report full page
    kept functions report page functions
}
