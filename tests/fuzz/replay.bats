#!/usr/bin/env bats
# The fuzzer's targets and seeds, without the fuzzer.
load ../common
load seeds

@test "every target reads its seeds" {
    make_seeds
    for folder in seeds/*; do
        target=${folder##*/}
        run -0 "$BUILD_DIR/tests/fuzz/$(program_of replay "$target")" "$target" "$folder"/*
        equal "$output" "$(printf '%s: read\n' "$folder"/*)"
    done
}
