#!/usr/bin/env bats
# Seeded mixes of threads, signals, faults, fibres, forks and libraries. MIXES=1000 tries more.
load helpers

setup_file() {
    build_header_reader
    build mix.c
    compile ../../sample/programs/without_perf.c -I"$SOURCE_DIR" -o without_perf
}

# mixes FIRST_SEED
mixes() {
    for ((seed = $1; seed < $1 + ${MIXES:-8}; seed++)); do
        echo "seed $seed"
        same_outcome 0 "$BATS_FILE_TMPDIR/mix" $seed
        equal "$(header ending out/*/rank-0.rec)" 'exit 0'
    done
}

@test "sampled by perf" {
    ODDRANK_SAMPLE=10000 mixes 0
}

@test "sampled by timers, with snapshots" {
    ODDRANK_STORAGE=snapshots WRAPPER=$BATS_FILE_TMPDIR/without_perf mixes 10000
}

@test "with watchpoints" {
    [[ $(oddrank doctor) == *'ok       watchpoints'* ]] || skip 'this machine has no watchpoints'
    ODDRANK_WATCH=dead-stores MIXES=${MIXES:-4} mixes 20000
    ODDRANK_WATCH=sharing MIXES=${MIXES:-4} mixes 30000
}
