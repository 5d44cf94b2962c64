#!/usr/bin/env bats
# Names of the frames of real programs, recorded by the real recorder.
load ../common

# build SOURCE [FLAG...]: compiles it as ./app.
build() {
    source_file=$1
    compile "$@"
    mv "$BATS_FILE_TMPDIR/${1%.*}" app
}

# at NAME: "@FILE:LINE" of the line with the comment "line: NAME".
at() {
    echo "@$source_file:$(grep -n "line: $1\b" "$BATS_TEST_DIRNAME/programs/$source_file" | cut -d: -f1)"
}

# Prints the one path to FRAME, without start-up frames, and its calls. Notes go to ./notes.
path_to() {
    "$BUILD_DIR/tests/io/show_profile" out 2>notes | grep -F ";$1 " | sed 's/\^[^;]*;//g'
}

# expect_path TEXT [FRAME]
expect_path() {
    diff <(echo "$1") <(path_to "${2:-MPI_Barrier}")
    diff /dev/null notes
}

expect_whole_layers() {
    expect_path "main$(at rare);rare$(at cloned);cloned$(at inlined);inlined$(at barrier);MPI_Barrier 2"
}

expect_no_names() {
    [[ $(path_to MPI_Barrier) =~ ^(app\+0x[0-9a-f]+\;){3}MPI_Barrier\ 2$ ]]
}

split_debug_file() {
    objcopy --only-keep-debug app "$1"
    strip app
}

@test "C frames have files, lines and inlined calls, and no clone suffixes" {
    build layers.c -O2 -fPIE -pie
    nm app | grep -E 'cloned\.(constprop|isra)'
    record out 2 ./app
    expect_whole_layers
}

@test "other forms of debug information give the same names" {
    for flags in '-gdwarf-4 -no-pie' '-gz -ffunction-sections -Wl,--gc-sections' -flto -gsplit-dwarf; do
        # shellcheck disable=SC2086 # Several flags.
        build layers.c -O2 $flags
        objcopy --remove-section .debug_aranges app
        rm -rf out
        record out 2 ./app
        expect_whole_layers
    done
}

@test "without debug information, functions keep their names" {
    build layers.c -O2 -g0
    record out 2 ./app
    expect_path "main;rare;cloned;MPI_Barrier 2"
}

@test "stripped code is module+offset in every run, never an exported neighbour" {
    build layers.c -O2 -rdynamic
    cp app unstripped
    strip app
    record out 2 ./app
    first=$(path_to MPI_Barrier)
    [[ $first =~ app\+(0x[0-9a-f]+)\;MPI_Barrier\ 2$ ]]
    [[ $(addr2line -e unstripped "${BASH_REMATCH[1]}") == *"/layers.c:$(at barrier | cut -d: -f2)"* ]]
    expect_no_names
    rm -r out
    record out 2 ./app
    expect_path "$first"
}

@test "C++ names are demangled" {
    build grid.cpp
    record out 2 ./app
    expect_path "main$(at refine);mesh::Grid<int>::refine(int const&)$(at meet);mesh::meet(int)$(at barrier);MPI_Barrier 2"
}

@test "Fortran names are the source's, without the bindings" {
    [[ $MPIFC ]] || skip "no Fortran compiler"
    (cd "$BATS_FILE_TMPDIR" && "$MPIFC" -g -c "$SOURCE_DIR/plugin/oddrank.f90")
    build ocean.f90 -O0 oddrank.o -ldl
    record out 2 ./app
    callers="ocean$(at step);step$(at advance);advance$(at exchange);halo::exchange"
    [[ $(path_to MPI_Barrier) == main@*";$callers$(at barrier);MPI_Barrier 2" ]]
    [[ $(path_to met) == main@*";$callers$(at mark);met 2" ]]
    strip --strip-debug app
    expect_path "main;MAIN;step;advance_;halo::exchange;MPI_Barrier 2"
}

@test "a debug file is found by build id, even when the program is gone" {
    build layers.c -O2 -Wl,--build-id=0xabcdef0123456789
    mkdir -p store/.build-id/ab
    split_debug_file store/.build-id/ab/cdef0123456789.debug
    record out 2 ./app
    expect_no_names
    export ODDRANK_SYMBOL_PATH=/nonexistent::$PWD/store
    expect_whole_layers
    rm app
    expect_whole_layers
}

@test "a debug file is found by its link, and only if it belongs to the build" {
    mkdir .debug
    for style in sha1 none; do
        build layers.c -O1 -Wl,--build-id=$style
        split_debug_file other.dbg
        build layers.c -O2 -Wl,--build-id=$style
        split_debug_file .debug/symbols.dbg
        objcopy --add-gnu-debuglink=.debug/symbols.dbg app
        rm -rf out
        record out 2 ./app
        expect_whole_layers
        mv other.dbg .debug/symbols.dbg
        expect_no_names
    done
}

@test "a rebuilt program names nothing, until the one that ran is put beside the records" {
    for style in sha1 none; do
        build layers.c -O2 -Wl,--build-id=$style
        rm -rf out
        record out 2 ./app
        cp -p app original
        build layers.c -O0 -Wl,--build-id=$style
        expect_no_names
        grep -F "/app: changed since the run" notes
        rm app
        expect_no_names
        grep -F "/app: not found" notes
        mv original "$(echo out/job-*)/app"
        expect_whole_layers
    done
}

@test "saved names outlast a rebuild and a second saving" {
    build layers.c -O2
    record out 2 ./app
    "$BUILD_DIR/tests/io/show_profile" --save out
    build layers.c -O0
    expect_whole_layers
    "$BUILD_DIR/tests/io/show_profile" --save out
    rm app
    expect_whole_layers
}

@test "names saved from a stripped program give way to a debug file found later" {
    build layers.c -O2
    split_debug_file kept
    record out 2 ./app
    "$BUILD_DIR/tests/io/show_profile" --save out
    rm app
    expect_no_names
    diff /dev/null notes
    mv kept app.debug
    expect_whole_layers
}
