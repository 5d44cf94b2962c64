#!/usr/bin/env bash
# SIGKILL at KILLS random instants: every record must open, and agree with the program's own counts.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source-path=SCRIPTDIR source=../tests/storage/kills.bash
source "$SOURCE_DIR/tests/storage/kills.bash"

"$MPICC" -g -O1 -D_GNU_SOURCE -o victim "$SOURCE_DIR/tests/storage/programs/victim.c" -lm -pthread
storages=(mapped snapshots) thread_counts=(1 4) kills=${KILLS:-500} failures=0
for ((seed = 1; seed <= kills; seed++)); do
    storage=${storages[seed % 2]} threads=${thread_counts[seed / 2 % 2]}
    if ! stage=$(kill_and_audit ./victim "$storage" "$threads" "$seed"); then
        stage="UNSOUND (seed $seed)" failures=$((failures + 1))
    fi
    echo "$storage, $threads thread(s): $stage" >>stages
done
sort stages | uniq -c
target "all of $kills records are sound; $failures are not" "$failures == 0"
