#!/usr/bin/env bash
# The load on a shared file system: a file for each host against a file for each rank. The same job
# runs on test hosts under strace: it starts, runs, hangs, and is ended by its timeout.
# Settings: RANKS_PER_HOST, HOST_COUNT (up to 3), and SECONDS_OF_WORK.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"
export RANKS_PER_HOST=${RANKS_PER_HOST:-128} HOST_COUNT=${HOST_COUNT:-1}
hosts=$SOURCE_DIR/tests/storage/hosts.sh
ranks=$((RANKS_PER_HOST * HOST_COUNT))
odd=$((ranks * 3 / 5))
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_orte_leave_session_attached=1

"$MPICC" -g -O1 -o paced "$here/paced.c"
"$MPICC" -O1 -shared -fPIC -o doze.so "$SOURCE_DIR/bench/campaign/doze.c"

# count FORM: sets $operations and $bytes, of all calls on the output folder or anything in it.
count() {
    local start=$SECONDS
    mkdir "$1.traces"
    timeout --signal=KILL 900 "$hosts" with "$hosts" launch \
        strace -ff --seccomp-bpf -qq -y -s 0 -e signal=none -o "$PWD/$1.traces/call" \
        -e trace=%file,close,fstat,getdents64,fsync,fdatasync,fallocate,flock,read,pread64,write,pwrite64 \
        env LD_PRELOAD="$RECORDER:$PWD/doze.so" ODDRANK_DIR="$PWD/$1.out" ODDRANK_STORAGE="$1" ODDRANK_TIMEOUT=10 \
        ./paced "${SECONDS_OF_WORK:-10}" "$odd" </dev/null &>"$1.txt" || true
    grep -q 'no rank has made progress' "$1.txt" || ! cat "$1.txt"
    find "$1.traces" -type f -exec cat {} + | grep -F "$1.out" | grep -vE '^(execve|write\(2<)' | awk -F'(' '
        $1 ~ /^p?(read|write)/ { sub(/.*= /, ""); bytes += $0 > 0 ? $0 : 0; next }
        { calls[$1]++; operations++ }
        END { printf "%d %d", operations, bytes; for (name in calls) printf " %s:%d", name, calls[name]; print "" }' >counts
    read -r operations bytes calls <counts
    local named
    named=$(oddrank report --json "$1.out" | jq -c '[.suspects[0].rank, .missing_ranks]' || true)
    echo "  $1, $((SECONDS - start)) s: $operations metadata operations, $bytes bytes read or written," \
        "$(cat "$1".out/*/*.rec | wc -c) kept"
    echo "      $calls"
    target "with $1, rank $odd of $ranks is named, and none is missing" "\"$named\" == \"[$odd,null]\""
}

count rank-snapshots
rank_operations=$operations rank_bytes=$bytes
count snapshots
target "$(calculate "$rank_operations / $operations" 0) times fewer metadata operations (100)" \
    "$rank_operations >= 100 * $operations"
target "$(calculate "$rank_bytes / $bytes" 1) times fewer bytes (10)" "$rank_bytes >= 10 * $bytes"
