#!/usr/bin/env bats
# After SIGKILL at any instant, the record opens and agrees with the program's own counts.
# bench/kills.sh does the same 500 times.
load helpers
load kills

setup_file() {
    compile victim.c -lm -pthread
}

check_kills() {
    local seed
    for seed in "${@:3}"; do
        echo "seed $seed"
        kill_and_audit "$BATS_FILE_TMPDIR/victim" "$1" "$2" "$seed"
    done
}

@test "a mapped record has every call that finished" {
    check_kills mapped 1 1 2
    check_kills mapped 4 3 4
}

@test "a snapshot has every call before the last one that was written" {
    check_kills snapshots 1 5 6
    check_kills snapshots 4 7 8
}
