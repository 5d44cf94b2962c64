#!/usr/bin/env bats
# What threads outside MPI wait for. tests/diagnosis/threads.c has the rules' finer points.
load helpers

# line COMMENT: the place in blocked.c that has it.
line() {
    echo "blocked.c:$(grep -n "/\* $1 \*/" "$BATS_TEST_DIRNAME/programs/blocked.c" | cut -d: -f1)"
}

@test "files, pipes, sockets, children, sleeps and locks are named" {
    compile blocked.c -O2 -fopenmp
    run -124 supervised --timeout 1 -- "$MPIEXEC" -n 2 "$BATS_FILE_TMPDIR/blocked" \
        full,stdin,poll,socket,accept,flock,system,popen,flag,mutex,rwlock,orphan,condition,semaphore,fifo
    says "($(line 'the FIFO')), opening the FIFO re\\x1bstart, which no process has opened for writing"
    run -1 oddrank report --json out
    holds '.details[0].threads | map(select(.helper | not))
           | length == 15 and all(any(.stack[]; .function == "block"))' - <<<"$output"
    lines_are "$(jq -r '.details[0].threads[1:15][].blocked_on' <<<"$output" |
        sed -E 's/(thread|process|:) ?[0-9]+/\1 N/g; s|/.*/lock|lock|' | LC_ALL=C sort)" \
        'reading from a pipe whose other end is its child process N (tail)' \
        'reading from a socket connected to 127.0.0.1: N' \
        'reading from standard input' \
        'sleeping for 50 ms again and again' \
        'waiting for a connection to 127.0.0.1: N' \
        'waiting for a lock on the file lock, which rank 1 holds' \
        'waiting for a mutex held by thread N, now in block (blocked.c: N)' \
        'waiting for a mutex whose holder has exited without releasing it' \
        'waiting for a read-write lock held by thread N, now in block (blocked.c: N)' \
        'waiting for its child process N (tail) to end' \
        'waiting for one of 2 descriptors to be ready' \
        'waiting on a condition variable' \
        'waiting on a semaphore' \
        'writing to a pipe, which is full'
}

@test "waits are followed from thread to thread, also without optimisation" {
    compile blocked.c -O0 -fopenmp
    run -124 supervised --timeout 1 -- "$MPIEXEC" -n 3 "$BATS_FILE_TMPDIR/blocked" cycle openmp worker
    says 'HUNG: a deadlock' "Two threads of rank 0 wait for each other's mutexes" \
        "$(line 'first of the cycle')" "$(line 'second of the cycle')"
    verdict_is '[.findings[] | [.rule, .certainty, (.stacks | length)]]
                == [["thread-deadlock", "proven", 2], ["thread-deadlock", "inferred", 2]]'
    says 'Two threads of rank 1 wait for OpenMP locks' \
        "$(line 'first OpenMP lock')" "$(line 'second OpenMP lock')"
    # The idle worker is a helper.
    verdict_is '.details[1].threads | map(select(.helper | not)) | length == 3'
    verdict_is ".groups[] | select(.ranks == \"2\") | .state == \"running\"
                and any(.stack[]; \"\\(.file):\\(.line)\" == \"$(line "the worker's loop")\")"
}

@test "a parallel region that ends in a jump to a lock is still named" {
    compile blocked.c -O2 -fopenmp
    # conda-forge has LLVM's under GCC's name.
    ldd "$BATS_FILE_TMPDIR/blocked" | awk '/libgomp/ { print $3 }' | xargs -r realpath | grep -q libgomp ||
        skip "another OpenMP runtime"
    run -124 supervised --timeout 1 -- "$MPIEXEC" -n 1 "$BATS_FILE_TMPDIR/blocked" jump
    says "($(line 'before the jump')), waiting for an OpenMP lock at or after that line, and no thread"
}

@test "recursive I/O in Fortran" {
    need_fortran 'use mpi'
    compile recursive_io.f90
    run supervised --timeout 1 -- "$MPIEXEC" -n 1 "$BATS_FILE_TMPDIR/recursive_io"
    [[ $output != *'Recursive I/O not allowed'* ]] || skip "this runtime refuses it"
    says '(recursive_io.f90:12), waiting for the lock of a Fortran unit' '(recursive I/O)'
}
