#!/usr/bin/env bats
# The program behaves as it does without the recorder.
# shellcheck disable=SC2154 # bats sets stderr.
load ../common
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile header.c -I"$SOURCE_DIR"
    compile ring.c
    compile other_tool.c -shared -fPIC
    compile observer.c -ldl -lm
    launch 1 ./observer >bare.txt 2>bare.errors &
    record observed 1 ./observer >recorded.txt 2>recorded.errors
    wait $!
}

observed() {
    has_lines "$(cat "$BATS_FILE_TMPDIR/recorded.txt")" "$@"
}

check_with_other_tool() {
    run -0 launch 1 env LD_PRELOAD="$1" ODDRANK_DIR=out "$BATS_FILE_TMPDIR/ring"
    equal "$output" $'sum 10\nthe other tool saw 10 sends'
    has_lines "$(arrows out calls)" 'pass_on MPI_Send 10' 'pass_on MPI_Wait 10' 'main MPI_Finalize 1'
}

@test "the program sees and prints the same with and without the recorder" {
    cd "$BATS_FILE_TMPDIR"
    diff bare.txt recorded.txt
    equal "$(warnings "$(cat recorded.errors)")" 0
}

@test "errno and floating-point flags are kept" {
    equal "$(grep -c 'errno kept' "$BATS_FILE_TMPDIR/recorded.txt")" 2
    observed 'floating-point flags 0'
}

@test "sleeps are not cut short" {
    observed 'nanosleep 0' 'poll 0'
}

@test "the program's error handlers work" {
    observed 'errors on the world are fatal' 'errors on a copy are fatal' \
        'errors on a reset copy are fatal' 'bad rank returned' 'bad type returned' 'own handler ran'
}

@test "a send to a rank that does not exist is not reported as a gap in the record" {
    run -0 tracerSum -T dot "$BATS_FILE_TMPDIR/observed" graph
    equal "$output" ''
}

@test "a freed datatype that MPI lets pass is not asked how it was made" {
    compile freed_type.c
    run launch 1 "$BATS_FILE_TMPDIR/freed_type"
    ((status == 0)) || skip 'this MPI does not let it pass'
    run -0 record out 1 "$BATS_FILE_TMPDIR/freed_type"
    equal "$output" 'sent'
}

@test "handled, ignored and awaited signals reach the program and end nothing" {
    observed '2 signals handled' 'sigwait received it'
    equal "$(header ending "$BATS_FILE_TMPDIR"/observed/*/rank-0.rec)" 'exit 0'
}

@test "a forked child and a shell leave no trace" {
    observed 'child 7' 'shell 5'
    equal "$(total MPI_Send "$BATS_FILE_TMPDIR/observed" calls)" 3
    equal "$(find "$BATS_FILE_TMPDIR/observed" -type f -printf '%f\n')" rank-0.rec
}

@test "the library loads into a process without MPI, and writes nothing" {
    mkdir empty
    cd empty
    run -3 env LD_BIND_NOW=1 LD_PRELOAD="$RECORDER" sh -c 'ls -A; exit 3'
    equal "$output$(ls -A)" ''
}

@test "preloaded into the launcher too, it records the ranks alone" {
    LD_PRELOAD=$RECORDER run -0 launch 2 sh -c "$BATS_FILE_TMPDIR/ring; true"
    equal "$output" 'sum 20'
    equal "$(find oddrank-out -type f ! -name '.host-*' -printf '%f\n' | sort)" $'rank-0.rec\nrank-1.rec'
    equal "$(total MPI_Send oddrank-out calls)" 20
}

@test "it sends no message of its own: one rank can be recorded alone" {
    run -0 launch 1 "$BATS_FILE_TMPDIR/ring" : \
        -n 1 env LD_PRELOAD="$RECORDER" ODDRANK_DIR=out "$BATS_FILE_TMPDIR/ring"
    equal "$output" 'sum 20'
    equal "$(header rank out/*/rank-*.rec)" '1 of 2'
}

@test "only wrappers and the public interface are exported" {
    run -0 nm -D --defined-only --format=just-symbols "$RECORDER"
    has_lines "$output" MPI_Send PMPI_Send
    local watched='free|realloc|munmap|p?(read|write)v?(64)?|fread|fwrite(_unlocked)?|recv(from|msg)?|send(to|msg)?'
    watched+='|__(read|pread(64)?|recv(from)?)_chk|dup[23]'
    [[ $MPI_FAMILY == openmpi ]] || watched+='|exit|fputs|fprintf|__fprintf_chk|MPIR_Err_return_(comm|win)'
    local signals='(bsd_|s|sysv_|__sysv_)?signal|sig(action|altstack|procmask|set)|pthread_sigmask'
    signals+='|sigsuspend|pselect|ppoll|__ppoll_chk|epoll_pwait2?'
    local alone='unshare|setns|set(e|re|res)?[ug]id|(set|init)groups'
    local thrown='(__cxa_(throw|rethrow|begin_catch)@|_ZSt17rethrow_exception[^@]*@)?CXXABI_[0-9.]*'
    equal "$(grep -Ev "^(P?MPI_[A-Z][a-z_0-9]*|$thrown|oddrank_[a-z_0-9]+|$watched|$signals|$alone)\$" <<<"$output" |
        LC_ALL=C sort | xargs)" \
        '_Exit __longjmp_chk _exit connect dl_iterate_phdr dlclose dlerror listen pipe2 pthread_create quick_exit thrd_create'
}

@test "it brings neither an MPI nor libunwind into the program's scope" {
    run -0 ldd "$RECORDER"
    [[ $output == *libc.so* && $output != *libmpi* && $output != *libunwind* ]]
}

@test "a PMPI tool that is preloaded first still works" {
    check_with_other_tool "$BATS_FILE_TMPDIR/other_tool $RECORDER"
}

@test "a PMPI tool that is preloaded second still works" {
    check_with_other_tool "$RECORDER $BATS_FILE_TMPDIR/other_tool"
}

@test "under an MPI that it was not built for, it says so and stands aside" {
    local other=mpich
    [[ $MPI_FAMILY == mpich ]] && other=openmpi
    command -v "mpicc.$other" || skip "no second MPI ($other) is installed"
    "mpicc.$other" -o ring "$BATS_TEST_DIRNAME/programs/ring.c"
    MPIEXEC=mpiexec.$other run -0 --separate-stderr record out 1 ./ring
    equal "$output" 'sum 10'
    equal "$(warnings "$stderr")" 1
    [[ $stderr == *MPICH* || $stderr == *'Open MPI'* ]]
}
