#!/usr/bin/env bats
load helpers

ALL=dead-stores,silent-stores,silent-loads

setup_file() {
    compile_plain waste.c -pthread -fstack-protector-all
    cd "$BATS_FILE_TMPDIR" || return
    # The function profile has the paths that ran, also those without a verdict.
    exact -o out -a $ALL,functions --tolerance 2 ./waste
    export VALUES=$PWD/values
    show_values out >"$VALUES"
}

@test "each kind has its bytes and its pair of paths" {
    is 8000 dead_stores /main/overwritten/set /main/overwritten/set
    is 24000 dead_stores_judged /main/overwritten/set
    is 8000 silent_stores /main/overwritten/set /main/overwritten/set
    is 16000 silent_stores_judged /main/overwritten/set
    is 8000 silent_loads /main/overwritten/get /main/overwritten/get
    is 8000 silent_loads_judged /main/overwritten/get
    report_holds "$BATS_FILE_TMPDIR/out" '.waste | keys == ["dead-stores", "silent-loads", "silent-stores"]
        and all(.weight == "bytes" and .margin == 0 and .fraction > 0 and .pairs[0].second != [])'
}

@test "freed memory, returned frames, pushes, canaries and atomics get no verdict" {
    for kind in dead_stores silent_stores silent_loads; do
        for path in freed/set 'returned.*' 'counted.*'; do
            is 0 ${kind}_judged "/main/$path"
        done
    done
}

@test "write() uses memory, and read() overwrites it" {
    is 16000 dead_stores_judged /main/written/set
    is 8000 dead_stores /main/written/set '/main/written/.*read'
    is 8000 silent_stores_judged /main/written/set
    is 0 silent_stores /main/written/set
}

@test "a store that another thread reads is used" {
    is 8000 dead_stores_judged /main/shared/set
    is 0 dead_stores /main/shared/set
}

@test "floats within the tolerance are counted apart, and NaN is not among them" {
    is 32000 silent_stores_judged /main/drifting/scale
    is 16000 silent_stores_approximate /main/drifting/scale
    is 0 silent_stores /main/drifting/scale
}

@test "random accesses of all sizes give the bytes that a plain model gives" {
    VALUES=values
    for shift in 0 3; do
        compile_plain random_accesses.c -static -DSHIFT=$shift
        exact -o out -a $ALL random_accesses
        show_values out >values
        found=()
        for metric in {dead_stores,silent_stores,silent_loads}{,_judged}; do
            found+=("$(sum "$metric" '/main/probe_.*')")
        done
        diff <(echo "${found[*]}") <(random_accesses model)
    done
}

# in_overlaps CASE: two rounds, in each of which a function's calls cover 3168 bytes.
in_overlaps() {
    VALUES=values
    exact -o out -a $ALL overlaps 2 "$1"
    show_values out >values
}

@test "a call of memset or memmove is one access to each byte, also without the library's symbols" {
    cc -O1 -Wl,-z,now -o "$BATS_FILE_TMPDIR/overlaps" "$SOURCE_DIR/tests/waste/programs/overlaps.c"
    objcopy --strip-all -R .gnu_debuglink -R .note.gnu.build-id "$(cc -print-file-name=libc.so.6)" libc.so.6
    in_overlaps copied
    for path in '/main/.*clear/.+' '/main/.*copy/.+'; do
        is 6336 dead_stores_judged "$path"
        is 0 dead_stores "$path"
        is 0 silent_stores "$path"
    done
    # Its loads of the library's own thresholds are silent.
    is $((3168 + $(sum silent_loads '/main/.*copy/.+'))) silent_loads_judged '/main/.*copy/.+'
    LD_LIBRARY_PATH=$PWD in_overlaps cleared_twice
    is 12672 dead_stores_judged '/main/.*clear/.+'
    is 6336 dead_stores '/main/.*clear/.+'
}

@test "call paths stay right through recursion, tail calls, exceptions, longjmp and signals" {
    compile_plain paths.cpp -O2 -pthread -fno-reorder-blocks-and-partition
    exact -o out -a dead-stores paths
    show_values out | awk '$1 == "dead_stores" && $3 ~ /mark$/ {
            sub(/signalled\/.*\/handler/, "signalled/.../handler", $3); sub(/guard::~guard\//, "", $3)
            bytes[$3] += $2 }
        END { for (path in bytes) print path, bytes[path] }' | LC_ALL=C sort >found
    diff found - <<'END'
/main/catcher/guarded/mark 1
/main/catcher/mark 1
/main/jumper/mark 1
/main/mark 1
/main/ping/pong/ping/mark 1
/main/recurse/recurse/mark 1
/main/signalled/.../handler/mark 3
/main/signalled/mark 6
/worker/mark 1
END
}
