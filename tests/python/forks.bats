#!/usr/bin/env bats
# A rank that is recorded from its start, and forks before it calls MPI.
load ../common
load helpers

@test "Python warns of a fork only if the program has a thread of its own" {
    local start script
    for start in pass 'threading.Thread(target=time.sleep, args=[9], daemon=True).start()'; do
        script="import os, threading, time; $start
os.wait() if os.fork() else os._exit(0)"
        equal "$(record out 1 "$PYTHON" -c "$script" 2>&1 | grep -c multi-threaded)" \
            "$("$PYTHON" -c "$script" 2>&1 | grep -c multi-threaded)"
    done
    ls out/*/rank-0.rec
}

@test "an exception in a child that calls MPI gets its verdict" {
    need_python_mpi
    run -0 record out 1 "$PYTHON" -c 'import os
if os.fork(): os.wait()
else: from mpi4py import MPI; raise KeyError("in the child")'
    run -0 oddrank report out
    says 'raised KeyError'
}
