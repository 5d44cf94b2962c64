#!/usr/bin/env bats
# The recorder beside sanitizers and other allocators, and at other places in the order of libraries.
load helpers

# alone_and_recorded FLAG [PRELOAD]: heap.c, built with FLAG. Skips if it fails alone.
alone_and_recorded() {
    { build heap.c "$1" && LD_PRELOAD=${2:-} "$BATS_FILE_TMPDIR/heap"; } || skip "$* does not work here"
    # shellcheck disable=SC2016 # The inner shell expands them.
    ASAN_OPTIONS=verify_asan_link_order=0 ODDRANK_SAMPLE=2000 ODDRANK_DIR=out run -0 timeout 60 \
        sh -c 'ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$0 exec "$1"' "$RECORDER ${2:-}" "$BATS_FILE_TMPDIR/heap"
}

@test "blocks of glibc's checking allocator go back to it" {
    for kind in off dead-stores; do
        MALLOC_CHECK_=3 ODDRANK_WATCH=$kind alone_and_recorded -O1 libc_malloc_debug.so.0
        has_lines "$output" ok
    done
}

@test "AddressSanitizer has nothing to say, and the program is sampled" {
    alone_and_recorded -fsanitize=address
    equal "$output" ok
    read_samples
    (($(samples_in churn) > 0))
}

@test "under ThreadSanitizer the recorder says so and stands aside" {
    alone_and_recorded -fsanitize=thread
    equal "$output" $'oddrank: a program built with ThreadSanitizer is not recorded\nok'
}

@test "a recorder that comes after the C library records" {
    "$MPICC" -o ring "$BATS_TEST_DIRNAME/../recorder/programs/ring.c"
    run -0 launch 1 env LD_PRELOAD="libc.so.6 $RECORDER" ODDRANK_DIR=out ./ring
    equal "$output" 'sum 10'
    equal "$(total MPI_Send out calls)" 10
}
