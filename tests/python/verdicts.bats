#!/usr/bin/env bats
# The verdict on Python programs that hang.
load ../common
load helpers

# hang RANKS ARGUMENT...: of Python. Leaves the verdict in $output and in the file `json`.
hang() {
    need_python_mpi
    local ranks=$1
    shift
    rm -rf out
    ODDRANK_TIMEOUT=1.5 record out "$ranks" "$PYTHON" "$@" >printed 2>&1 || true
    oddrank report --json out >json || true
    run oddrank report out
}

# at COMMENT: the place of that line of stalls.py.
at() {
    echo "stalls.py:$(grep -n "# $1\$" "$PROGRAMS/stalls.py" | cut -d: -f1)"
}

@test "a reduction on one rank is found at its line, though it matches a part of the next call" {
    hang 3 "$PROGRAMS/stalls.py" reduce 0
    holds '.findings[0].rule == "collective-alone" and [.suspects[].rank] == [0]' json
    says "no other rank has made: a reduction in strike ($(at reduce))" "mpi4py's own communicator"
}

@test "a rank that leaves early, or stays too long, is told from the clean-up's calls" {
    hang 3 "$PROGRAMS/stalls.py" exit 1
    holds '[.suspects[].rank] == [1]' json
    says "Rank 1 has reached the end of its program, after MPI_Bcast in main ($(at allreduce))" \
        'at interpreter exit'
    hang 3 "$PROGRAMS/stalls.py" more 0
    holds '[.suspects[].rank] == [0]' json
    says 'ranks 1-2 have reached the end of the program'
}

@test "a call of the garbage collector is said to be one" {
    "$PYTHON" -c 'import sys; sys.exit("t" in sys.abiflags)' || skip 'its collector has no frame'
    hang 3 "$PROGRAMS/stalls.py" collect 2
    holds '.suspects[0].rank == 2' json
    says "($(at finaliser)) during garbage collection" "$(at collect)"
}

@test "the holder of the GIL is named, and threads that take turns are at work" {
    "$PYTHON" -c 'import sys; sys.exit("t" in sys.abiflags)' || skip 'it has no GIL'
    hang 2 "$PROGRAMS/stalls.py" hold 1
    says "blocked in hold ($(at hold)), sleeping" 'for the GIL that this one holds'
    hang 2 "$PROGRAMS/stalls.py" turns 1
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
    hang 2 "$PWD/env/bin/app" queue 1
    says "get from take ($(at queue)), waiting for another thread" \
        "join from strike ($(at join))" "at $(at allreduce)"
    hang 2 script.py queue 1
    oddrank merge -o merged out
    run oddrank report merged
    says 'blocked in main from <module> (script.py:3)'
}
