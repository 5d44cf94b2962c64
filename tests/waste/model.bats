#!/usr/bin/env bats
# The model that looks ahead, against the processor itself.
load ../common

# agrees FLAG...: with the work compiled so, the model is never wrong and nearly always knows.
agrees() {
    local steps checked exact
    compile model.c "$@" -fno-math-errno -I"$SOURCE_DIR" -I"$BUILD_DIR" \
        "$BUILD_DIR"/plugin/watch/x86/.libs/{instruction,integers,machine,shadow,vectors}.o -lm -ldl
    run -0 timeout 100 "$BATS_FILE_TMPDIR/model"
    read -r _ steps _ checked _ exact _ <<<"$output"
    ((steps > 100000 && checked > steps * 95 / 100 && exact > steps * 85 / 100))
}

@test "the model agrees with the processor on SSE code and the C library" {
    agrees -O3
}

@test "the model agrees with the processor on AVX2, FMA and BMI code" {
    grep -qw avx2 /proc/cpuinfo || skip 'the processor has no AVX2'
    agrees -O3 -march=haswell
}
