#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, under ASan and UBSan, on one core.
#
#     BUILD_DIR=build tests/fuzz/fuzz.sh FOLDER INPUTS [TARGET...]
#
# Each target gets that many inputs. The default is all of readers.c; those of whole.c, which are
# much slower, run by name. BUILD_DIR is an ordinary build in which `make check` has run. FOLDER
# keeps the instrumented build, the corpus, and in found/ each input that failed. It needs clang and
# its libclang-rt.
set -euo pipefail
BUILD_DIR=$(realpath "${BUILD_DIR:?set it to the build folder}")
# shellcheck source=/dev/null
source "$BUILD_DIR/tests/environment.bash"
# shellcheck source-path=SCRIPTDIR source=seeds.bash
source "$SOURCE_DIR/tests/fuzz/seeds.bash"
inputs=${2:?usage: fuzz.sh FOLDER INPUTS [TARGET...]} targets=("${@:3}")
mkdir -p "$1"/{build,found}
cd "$1"
top=$PWD

# No synthetic job has the exact engine's sections or fingerprints.
record_seeds() {
    local examples=$SOURCE_DIR/examples
    cc -g -O1 -o program "$SOURCE_DIR/tests/functions/programs/cold.c"
    oddrank exact -o exact --own-code --interval 1000 -a functions,footprint,dead-stores ./program || true
    pack exact exact/job-*
    "$MPICC" -g -o program "$examples/wrong_number.c" -lm
    oddrank run --sample off --values -o good -- "$MPIEXEC" -n 3 ./program
    oddrank run --sample off --values -o bad -- "$MPIEXEC" -n 3 ./program shortcut
    pack values bad/job-* good/job-*
}

[[ -d seeds ]] || { make_seeds && record_seeds </dev/null >seeds.log 2>&1; }
((${#targets[@]})) || mapfile -t targets < <(find seeds/* -prune ! -name 'whole-*' -printf '%f\n')
[[ -e build/Makefile ]] || (cd build && "$SOURCE_DIR/configure" -q --enable-sanitizers --disable-exact \
    CC=clang MPICC="$MPICC" CFLAGS='-O1 -gline-tables-only' SANITIZER_CFLAGS=-fsanitize=fuzzer-no-link)
make -s -C build/plugin libsecrets.la >build.log

# Noting who allocated, and looking for leaks before the end, would take half of the time. For those,
# give the fuzzer the failed input or the corpus.
ASAN_OPTIONS+=:malloc_context_size=2:quarantine_size_mb=16
work=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$work"' EXIT
status=0
for target in "${targets[@]}"; do
    mkdir -p "corpus/$target" "$work/$target"
    fuzzer=$(program_of fuzzer "$target")
    make -s -j"$(nproc)" -C build/tests/fuzz "parts-of-$fuzzer" >>build.log
    make -s -C build/tests/fuzz "$fuzzer" >>build.log
    TIMEFORMAT='%U %S'
    { time (cd "$work/$target" && FUZZ_TARGET=$target nice -n 19 "$top/build/tests/fuzz/$fuzzer" \
        -runs="$inputs" -timeout=60 -print_final_stats=1 -print_funcs=0 -reload=0 \
        -len_control=100 -entropic_scale_per_exec_time=1 -detect_leaks=0 \
        -artifact_prefix="$top/found/$target-" "$top/corpus/$target" "$top/seeds/$target"); } >"$target.log" 2>&1 ||
        status=1
    awk -v target="$target" '/executed_units/ { count = $2 } / cov: / { edges = $4 } /^SUMMARY/ { fault = "; " $0 }
        END { printf "%s: %d inputs, %d a second of CPU time, %d edges%s\n", target, count, count / ($1 + $2), edges, fault }' \
        "$target.log"
done
exit $status
