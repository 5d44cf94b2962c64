#!/usr/bin/env bats
# The loader, descriptors, namespaces and memory checkers, and a record that is lost.
load helpers

setup_file() {
    build process.c -lm
    build plain.c
}

@test "dlerror says what it would have, and its text stays" {
    run -0 launch 1 "$BATS_FILE_TMPDIR/process" dlerror
    local bare=$output
    [[ $bare == *'libmissing.so: cannot open'* ]]
    run -0 record out 1 "$BATS_FILE_TMPDIR/process" dlerror
    equal "$output" "$bare"
}

@test "also to a constructor that runs before the recorder's" {
    build early.c -shared -fPIC
    build plain.c -o late -Wl,--no-as-needed "$BATS_FILE_TMPDIR/early"
    unchanged late
}

@test "a plugin gets its own copies of the libraries that the recorder has loaded" {
    local name setting libraries=()
    mkdir own
    for name in libunwind.so.8 libunwind-{x86_64,aarch64}.so.8 libpfm.so.4 libZydis.so.4.0; do
        "$MPICC" -shared -fPIC -Wl,-soname,"$name" -o "own/$name" -x c - <<<"int own${#libraries[@]};"
        echo "extern int own${#libraries[@]}; int *used${#libraries[@]} = &own${#libraries[@]};" >>plugin.c
        libraries+=("own/$name")
    done
    "$MPICC" -shared -fPIC -Wl,-rpath,"$PWD/own" -o plugin.so plugin.c "${libraries[@]}"
    run -0 launch 1 "$BATS_FILE_TMPDIR/process" plugin
    local bare=$output
    [[ $bare == *'!= NULL'*1 ]]
    for setting in ODDRANK_WATCH=dead-stores ODDRANK_SAMPLE=PERF_COUNT_SW_TASK_CLOCK@5M; do
        run -0 --separate-stderr record out 1 "$setting" "$BATS_FILE_TMPDIR/process" plugin
        equal "$output" "$bare"
    done
}

@test "an open gets the lowest descriptor while another thread is sampled" {
    unchanged process descriptors
}

@test "a sample meets no hook that an MPI library has on munmap or madvise" {
    build memory_hooks.c -shared -fPIC
    RECORDER="$RECORDER $BATS_FILE_TMPDIR/memory_hooks" unchanged process descriptors
}

@test "calls that need a single thread work, and sampling goes on" {
    unchanged process alone
    [[ $(arrows out samples) == *afterwards* ]]
}

@test "so do unshare and setpriv" {
    unshare --user --pid --fork true || skip 'namespaces are forbidden here'
    same_outcome 0 unshare --user true
    same_outcome 0 unshare --user --pid --fork true
    ((EUID == 0)) || return 0
    # What it becomes is not to be recorded, as that user cannot write here.
    same_outcome 0 setpriv --reuid=1 --regid=1 --clear-groups --reset-env true
}

@test "the program's floating-point traps do not hold for the watchdog" {
    same_outcome 0 "$BATS_FILE_TMPDIR/process" traps
}

@test "a record that is truncated costs the record alone, even with all signals blocked" {
    for seed in 0 1 2 3 5 6; do
        rm -rf out
        SEED=$seed ODDRANK_STORAGE=mapped run -0 record out 1 "$BATS_FILE_TMPDIR/process" truncate
        has_lines "$output" 'wrong: 0'
        equal "$(warnings "$output")" 1
        [[ $output == *'rank-0.rec was truncated'* ]]
    done
}

@test "so it does where allocations are followed" {
    ODDRANK_WATCH=dead-stores ODDRANK_STORAGE=mapped run -0 record out 1 "$BATS_FILE_TMPDIR/process" allocate
    has_lines "$output" 'allocated: 1'
}

@test "Memcheck finds nothing" {
    command -v valgrind || skip 'Valgrind is not installed'
    # Valgrind 3.19 faults the loader's own strncmp whenever a library has $ORIGIN in its run path.
    printf '%s\n' '{' loader Memcheck:Addr8 fun:strncmp fun:is_dst '}' >loader.supp
    local memcheck=(valgrind -q --suppressions=loader.supp)
    run -0 record out 1 "${memcheck[@]}" --log-file=recorded.log "$BATS_FILE_TMPDIR/plain" mpi
    equal "$(total MPI_Barrier out calls)" 3
    # MPI libraries have findings of their own, in calls that pass through the recorder.
    launch 1 "${memcheck[@]}" --log-file=bare.log "$BATS_FILE_TMPDIR/plain" mpi
    equal "$(grep -c ' at 0x' recorded.log)" "$(grep -c ' at 0x' bare.log)"
}

@test "a program with AddressSanitizer runs preloaded, linked and under oddrank run" {
    unset ASAN_OPTIONS
    build plain.c -o checked -fsanitize=address
    build plain.c -o linked -fsanitize=address -Wl,--no-as-needed "$RECORDER" -Wl,-rpath,"${RECORDER%/*}"
    run -0 record preloaded 1 "$BATS_FILE_TMPDIR/checked" mpi
    equal "$output" ok
    run -0 launch 1 env ODDRANK_DIR=linked "$BATS_FILE_TMPDIR/linked" mpi
    equal "$output" ok
    timeout 60 oddrank run -o run -- "$MPIEXEC" -n 1 "$BATS_FILE_TMPDIR/checked" mpi </dev/null
    for folder in preloaded linked run; do
        equal "$(total MPI_Barrier $folder calls)" 3
    done
}
