#!/usr/bin/env bats
# A sampled program behaves as it does alone.
load helpers

setup_file() {
    build show.c
    build without_perf.c
    build habits.c -ldl -Wl,-z,now
}

# is_unharmed SCENARIO: it passes its own checks alone, and when perf or a timer samples it.
is_unharmed() {
    timeout 60 "$BATS_FILE_TMPDIR/habits" "$1"
    for wrapper in "$BATS_FILE_TMPDIR/without_perf" env; do
        run -0 sampled 5000 "$wrapper" -- habits "$1"
        equal "$output" ''
        (($(shown habits program-samples | head -n 1) > 0))
    done
}

@test "no sleep, poll or read is cut short, and errno is kept" {
    is_unharmed waits
    is_unharmed waits-with-handler
}

@test "MPI starts under the fastest sampling" {
    "$MPICC" -o "$BATS_FILE_TMPDIR/ring" "$SOURCE_DIR/tests/recorder/programs/ring.c"
    run -0 record out 2 ODDRANK_SAMPLE=10000 "$BATS_FILE_TMPDIR/ring"
    equal "$output" 'sum 20'
    read_samples
    (($(samples_in MPI_Init) > 0))
}

@test "handlers of SIGURG, SIGTRAP, SIGPROF and SIGSEGV get their signals and no others" {
    is_unharmed handlers
}

@test "a small signal stack does not overflow" {
    is_unharmed signal-stacks
}

@test "a program that blocks all signals finds none pending" {
    is_unharmed block-all
}

@test "nor does one that blocks SIGURG by name, and it can wait for its own" {
    is_unharmed block-by-name
}

@test "a handler that is set while all signals are blocked does not run" {
    is_unharmed block-then-handle
}

@test "the program's own libunwind works" {
    is_unharmed libunwind
}

@test "coroutines work" {
    is_unharmed coroutines
}

@test "fork and exec work" {
    is_unharmed exec
}

@test "closing all descriptors neither harms the program nor ends the samples" {
    is_unharmed descriptors
    read_samples
    within "$(samples_in after_closing)" 400 1300
    sampled 5000 "$BATS_FILE_TMPDIR/without_perf" --old-kernel -- habits descriptors
    read_samples
    within "$(samples_in after_closing)" 400 1300
}

@test "samples may fall in malloc, dlopen, dlclose and dl_iterate_phdr" {
    is_unharmed locks
    need_perf
    edges out samples >edges.txt
    for name in malloc dlopen dl_iterate_phdr; do
        grep -q "$name" edges.txt
    done
}

@test "C++ threads throw, allocate, fork and load libraries" {
    build churn.cpp -ldl
    local expected
    expected=$("$BATS_FILE_TMPDIR/churn")
    for _ in 1 2 3 4 5; do
        run -0 sampled 2000 churn
        equal "$output" "$expected"
    done
}
