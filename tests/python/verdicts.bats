#!/usr/bin/env bats
# The verdict on Python programs that hang.
load ../common
load helpers

# hang NAME RANKS ARGUMENT...: starts Python in the background, in a folder of that name.
hang() {
    need_python_mpi
    mkdir "$1"
    (cd "$1" && timeout --signal=KILL 60 oddrank run --timeout 1.5 -o out -- "$MPIEXEC" -n "$2" \
        "$PYTHON" "${@:3}") </dev/null >"$1/printed" 2>&1 3>&- &
    started+=($!)
}

# stall RANKS FAULT RANK: the same for stalls.py, named after the fault.
stall() {
    hang "$2" "$1" "$PROGRAMS/stalls.py" "${@:2}"
}

# judge NAME: waits for all, and leaves that one's verdict in $output and in the file `json`.
judge() {
    wait "${started[@]}" || true
    oddrank report --json "$1/out" >json || true
    run oddrank report "$1/out"
}

# at COMMENT: the place of that line of stalls.py.
at() {
    echo "stalls.py:$(grep -n "# $1\$" "$PROGRAMS/stalls.py" | cut -d: -f1)"
}

@test "a rank with a reduction of its own, or that leaves early or late, is found at its line" {
    stall 3 reduce 0
    stall 3 exit 1
    stall 2 logged 1
    stall 3 more 0
    judge reduce
    holds '.findings[0].rule == "collective-alone" and [.suspects[].rank] == [0]' json
    says "no other rank has made: a reduction in strike ($(at reduce))" "mpi4py's own communicator"
    judge exit
    holds '[.suspects[].rank] == [1]' json
    says "Rank 1 has exited with status 0 in strike ($(at exit))" \
        "after MPI_Bcast in main ($(at allreduce))" 'at interpreter exit'
    judge logged
    holds '.suspects[0] | .rank == 1 and any(.stack[]; .function == "strike")' json
    says 'Rank 1 has reached the end of its program' 'raised ValueError' \
        "in strike ($(at logged)), and caught it"
    judge more
    holds '[.suspects[].rank] == [0]' json
    says 'ranks 1-2 have reached the end of the program'
}

@test "a rank that ends before it imports mpi4py is blamed, with any status" {
    local code
    for code in 0 3; do
        hang $code 2 "$PROGRAMS/stalls.py" early 1 $code
    done
    for code in 0 3; do
        judge $code
        holds '[.suspects[].rank] == [1]' json
        says "in <module> ($(at early))"
    done
}

@test "a call of the garbage collector is said to be one" {
    "$PYTHON" -c 'import sys; sys.exit("t" in sys.abiflags)' || skip 'its collector has no frame'
    stall 3 collect 2
    judge collect
    holds '.suspects[0].rank == 2' json
    says "($(at finaliser)) during garbage collection" "$(at collect)"
}

@test "the holder of the GIL is named, and threads that take turns are at work" {
    "$PYTHON" -c 'import sys; sys.exit("t" in sys.abiflags)' || skip 'it has no GIL'
    stall 2 hold 1
    stall 2 turns 1
    judge hold
    says "blocked in hold ($(at hold)), sleeping" 'for the GIL that this one holds'
    judge turns
    says 'running in spin (stalls.py:'
    lacks GIL json
}

@test "an installed program's lines are its own, in a merged profile too" {
    local packages=$PWD/env/lib/python3/site-packages
    mkdir -p "$packages/app" env/bin
    cp "$PROGRAMS/stalls.py" "$packages/app"
    printf '%s\n' 'import sys' 'from app.stalls import main' 'sys.exit(main())' >env/bin/app
    cp env/bin/app script.py
    export PYTHONPATH=$packages
    hang app 2 "$PWD/env/bin/app" queue 1
    hang script 2 "$PWD/script.py" queue 1
    judge app
    says "get from take ($(at queue)), waiting for another thread" \
        "join from strike ($(at join))" "at $(at allreduce)"
    oddrank merge -o merged script/out
    run oddrank report merged
    says 'blocked in main from <module> (script.py:3)'
}
