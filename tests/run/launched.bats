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
    for mode in steps worker late unseen shared flags device loop beats polls left ticks deadlock; do
        begin "$mode" --timeout 1.5 -- "${plain[@]}" 2 "$python" "$talk" "$mode"
    done
    begin client --timeout 1.5 -- "$MPIEXEC" -n 2 "$python" "$talk" client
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

@test "a wrapper or a helper in another folder leaves no record" {
    mkdir work
    run -0 record out 2 "$python" -c 'import subprocess, sys
subprocess.run([sys.executable, "-c", "import socket; socket.create_server((\"127.0.0.1\", 0))"], cwd="work")'
    [[ ! -e work/out ]]
    rm -r out
    run -0 record out 2 "$python" -c 'import os, subprocess
subprocess.run([os.environ["job"], "fine"], cwd="work", close_fds=False)'
    equal "$(find . -name '*.rec' | cut -d/ -f2 | xargs)" 'work work'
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

@test "a forked child that calls MPI is the rank, with its own stack and output" {
    need_mpi4py
    cat >fork.py <<'END'
import multiprocessing, time
def in_child():
    from mpi4py import MPI
    MPI.COMM_WORLD.Barrier()
    print("from the child", flush=True)
    MPI.Finalize()
print("from the parent", flush=True)
child = multiprocessing.Process(target=in_child)
child.start()
child.join()
END
    local storage
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage run -0 record out 2 "$python" fork.py
        [[ $output != *oddrank* ]]
        only_records_of 'from the child' 1
        run -1 grep -a 'from the parent' out/*/*.rec
        oddrank export --format folded --metric calls -o calls out
        grep 'in_child;.*MPI_Barrier 2$' calls
        rm -r out
    done
}

@test "a Python rank's settings and folder are those at MPI_Init" {
    need_mpi4py
    cat >late.py <<'END'
import os, sys
print("said early", flush=True)
os.chdir("work")
os.environ.update(pair.split("=") for pair in sys.argv[1:])
del os.environ["OMP_PLACES"]
from mpi4py import MPI
for tag in range(500):
    exec(compile("MPI.COMM_WORLD.Barrier()", "x" * 200 + str(tag), "exec"))
END
    mkdir work
    OMP_PLACES=cores OMP_NUM_THREADS=7 ODDRANK_MAX_KB=128 run -0 record made/out 2 "$python" late.py OMP_NUM_THREADS=3 \
        ODDRANK_OUTPUT=off ODDRANK_MAX_KB=4096 ODDRANK_STORAGE=snapshots
    [[ $output != *oddrank* && ! -e made ]]
    cd work/made
    only_records_of OMP_NUM_THREADS=3 1
    run -1 grep -a 'said early' out/*/*.rec
    oddrank merge -o merged out
    run -1 grep -a 'OMP_NUM_THREADS=7\|OMP_PLACES' merged
}

@test "so it can give itself a timeout, and a folder in place of one that is unusable" {
    need_mpi4py
    local folder
    for folder in out /dev/null/out; do
        run ! record "$folder" 2 "$python" -c 'import os
os.environ.update(ODDRANK_TIMEOUT="0.5", ODDRANK_DIR="out")
from mpi4py import MPI; MPI.COMM_WORLD.recv()'
        says 'no rank has made progress for 0.5 s'
        [[ $output != *'not recorded'* ]]
    done
}

@test "a worker of torchrun keeps its rank if it, or a helper, starts MPI alone" {
    need_mpi4py
    run -124 supervised --timeout 1.5 -- "${plain[@]}" 2 "$python" -c 'import runpy, subprocess, sys
subprocess.run([sys.executable, "-c", "from mpi4py import MPI"])
from mpi4py import MPI; MPI.Finalize()
runpy.run_path(sys.argv.pop(1), run_name="__main__")' "$talk" loop
    says 'HUNG: no progress for' 'Rank 1'
    equal "$(grep -la talk.py out/*/*.rec | cut -d/ -f2 | uniq -c | awk '{print $1}')" 2
}

@test "what is typed in a shell that has a rank leaves no trace" {
    run -0 timeout 60 "$python" -c 'import os, pty, sys
os.environ.update(LD_PRELOAD=sys.argv[1], ODDRANK_DIR="out", SLURM_PROCID="0", SLURM_STEP_NUM_TASKS="1")
pty.spawn(["bash", "--norc"])' "$RECORDER" <<<'$python -c "print(6 * 7)"; exit'
    says 42
    [[ ! -e out ]]
}

@test "a launcher that is itself a rank gives way to those that it starts" {
    run -0 record out 1 "${plain[@]}" 2 "$python" "$talk" fine
    only_records_of 'talk.py fine' 1
}

@test "the system's commands are no ranks, unless they use sockets as ranks do" {
    run -0 record out 2 hostname
    [[ ! -e out ]]
    run -0 record out 2 sh -c 'perl -MIO::Socket::INET -e "$0"; true' 'IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1")'
    only_records_of Listen 1
}

@test "the functions of sockets give what they give in a bare run, and begin the record" {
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

@test "the timeout spares tiny messages, a slow start, and ranks that all compute or talk unseen" {
    local mode
    for mode in steps worker late unseen shared flags device client silent; do
        ended "$mode" 0 || fail "$mode: $output"
        says FINISHED
    done
}

@test "it ends a stuck job, despite heartbeats, polls and ranks that have left" {
    local mode
    for mode in loop beats polls left ticks deadlock; do
        ended "$mode" 124 || fail "$mode: $output"
        says 'HUNG: no progress for'
    done
}

@test "it does so with a plain preload and snapshots too" {
    ended preloaded 1
    says 'no rank has made progress for 1.5 s'
    verdict_is '.outcome == "hung"'
}
