#!/usr/bin/env bats
# Ranks without MPI: which process is the rank, and when the timeout ends its job.
# shellcheck disable=SC2016 # Scripts and ranks expand their own variables.
load helpers

export python=/usr/bin/python3 talk=$BATS_TEST_DIRNAME/programs/talk.py
plain=("$python" "$BATS_TEST_DIRNAME/programs/plain_launcher.py")
wrapper=("$python" -c 'import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], close_fds=False))')

setup_file() {
    [[ -x $python ]] || skip "Python is not installed"
    compile job.c
    compile sockets.c
    export job=$BATS_FILE_TMPDIR/job
    cd "$BATS_FILE_TMPDIR" || return
    local mode
    for mode in steps worker late unseen loop beats polls left; do
        begin "$mode" --timeout 1.5 -- "${plain[@]}" 2 "$python" "$talk" "$mode"
    done
    begin silent --timeout 1.5 -- "${plain[@]}" 3 "$python" "$talk" silent
    begin_command preloaded timeout 60 env LD_PRELOAD="$RECORDER" ODDRANK_DIR=out ODDRANK_TIMEOUT=1.5 \
        ODDRANK_STORAGE=snapshots "${plain[@]}" 2 "$python" "$talk" loop
}

# only_records_of TEXT JOBS: out/ has so many jobs of two ranks, each started by such a command.
only_records_of() {
    equal "$(find out -type f ! -name '.host-*' ! -name names.json | wc -l)" $((2 * $2))
    equal "$(find out -mindepth 1 -type d | wc -l)" "$2"
    equal "$(grep -la -- "$1" out/*/rank-[01].rec | wc -l)" $((2 * $2))
    run -1 grep -la 'subprocess.call\|plain_launcher' out/*/*.rec
}

needs_messages() {
    [[ $(uname -m) == x86_64 ]] || skip "messages are not seen on this processor"
}

@test "each launch is a job, and the launcher is no rank" {
    run -0 supervised -- sh -c '"$@"; "$@"' - "${plain[@]}" 2 "$python" "$talk" fine
    equal "$(count_lines 'FINISHED.*Both ranks')" 2
    only_records_of 'talk.py fine' 2
}

@test "wrappers, helpers and workers leave no trace" {
    local storage
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage run -0 record out 2 sh -c 'hostname >/dev/null; $python -c pass; "$@"; $python -c pass' - \
            "${wrapper[@]}" env "$python" "$talk" helpers
        equal "$output" ''
        only_records_of 'talk.py helpers' 1
        rm -r out
    done
}

@test "a wrapper gives way to the MPI rank below it" {
    local storage
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage run -0 record out 2 "${wrapper[@]}" "$job" fine
        equal "$output" 'done'
        only_records_of 'job fine' 1
        rm -r out
    done
}

@test "a program that calls MPI late, or after an exec, has one record" {
    run -0 record out 2 "$python" -c 'import os; job = os.environ["job"]; os.execl(job, job, "fine")'
    only_records_of 'job fine' 1
    need_mpi4py
    rm -r out
    run -0 record out 2 "$python" -c 'import socket, subprocess, sys
subprocess.run([sys.executable, "-c", "import socket; socket.create_server((\"127.0.0.1\", 0))"])
from mpi4py import MPI; MPI.COMM_WORLD.Barrier()'
    equal "$output" ''
    only_records_of MPI_Barrier 1
}

@test "a forked child that calls MPI runs, and says that it is not recorded" {
    need_mpi4py
    run -0 record out 1 "$python" -c 'import os
if os.fork(): os.wait()
else: from mpi4py import MPI; print("size", MPI.COMM_WORLD.size)'
    says 'size 1' 'was forked from a recorded rank'
}

@test "a launcher that is itself a rank gives way to those that it starts" {
    run -0 record out 1 "${plain[@]}" 2 "$python" "$talk" fine
    only_records_of 'talk.py fine' 1
}

@test "the system's commands are no ranks" {
    run -0 record out 2 hostname
    [[ ! -e out ]]
}

@test "connect and listen give what they give in a bare run, and begin the record" {
    local bare
    bare=$("$BATS_FILE_TMPDIR/sockets" 3>&-)
    equal "$(RANK=1 WORLD_SIZE=2 LD_PRELOAD=$RECORDER ODDRANK_DIR=out "$BATS_FILE_TMPDIR/sockets" 3>&-)" "$bare"
    ls out/*/rank-1.rec
}

@test "a rank that fails is named, with what it last printed" {
    run -1 supervised -- "${plain[@]}" 2 "$python" "$talk" fail
    says '| bad batch'
    verdict_is '.suspects[0].rank == 1'
}

@test "the timeout spares tiny messages, a slow start, and ranks that all compute" {
    local mode
    for mode in steps worker late unseen silent; do
        ended "$mode" 0 || fail "$mode: $output"
        says FINISHED
    done
}

@test "it ends a stuck job, despite heartbeats, polls and ranks that have left" {
    needs_messages
    local mode
    for mode in loop beats polls left; do
        ended "$mode" 124 || fail "$mode: $output"
        says 'HUNG: no progress for'
    done
}

@test "it does so with a plain preload and snapshots too" {
    needs_messages
    ended preloaded 1
    says 'no rank has made progress for 1.5 s'
    verdict_is '.outcome == "hung"'
}
