#!/usr/bin/env bats
# The model that looks ahead, against the processor itself.
load ../common
load helpers

# agrees FLAG...: with the work compiled so, the model is never wrong and nearly always knows.
agrees() {
    local steps checked exact
    compile model.c "$@" -fno-math-errno -I"$SOURCE_DIR" -I"$BUILD_DIR" \
        "$BUILD_DIR"/plugin/watch/x86/.libs/{context,instruction,integers,lanes,machine,masks,shadow,vector_models,vectors}.o \
        "$BUILD_DIR/plugin/.libs/libchoices.a" -lm -ldl
    # shellcheck disable=SC2086 # It may be empty.
    run -0 timeout 100 "$BATS_FILE_TMPDIR/model" ${ONLY_LANES-}
    read -r _ steps _ checked _ exact _ <<<"$output"
    ((steps > 10000 && checked > steps * 95 / 100 && exact > steps * 85 / 100))
}

@test "the model agrees with the processor on SSE code and the C library" {
    agrees -O3
}

@test "the model agrees with the processor on AVX2, FMA and BMI code" {
    need_instructions avx2
    agrees -O3 -march=haswell
}

@test "the model agrees with the processor on AVX2's masks and gathers" {
    need_instructions avx2
    ONLY_LANES=yes agrees -O3 -march=skylake
}

@test "the model agrees with the processor on AVX-512's masks, gathers and scatters" {
    need_instructions avx512vl
    ONLY_LANES=yes agrees -O3 -march=skylake-avx512 -mprefer-vector-width=512
}
