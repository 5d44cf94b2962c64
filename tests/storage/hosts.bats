#!/usr/bin/env bats
# Jobs across three hosts.
# shellcheck disable=SC2016 # Inner shells expand them.
load helpers

setup_file() {
    export HOSTS=$BATS_TEST_DIRNAME/hosts.sh HALO=$BATS_FILE_TMPDIR/halo
    "$MPICC" -g -o "$HALO" "$SOURCE_DIR/examples/halo.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unshare -rmnp --fork --mount-proc ip link add type veth || skip 'cannot make a private network here'
}

with_hosts() {
    timeout --signal=KILL 120 "$HOSTS" with "$@" </dev/null 3>&-
}

# Makes `out` a profile of the hosts' own folders.
reduce() {
    with_hosts "$HOSTS" launch "$(command -v oddrank-reduce)" -o out local
}

@test "each host keeps its own records, and a hang that was killed is explained from them" {
    with_hosts bash -c '"$HOSTS" launch env LD_PRELOAD="$RECORDER" ODDRANK_DIR=local "$HALO" lock &
        until oddrank merge -o now disks/node? && oddrank report --json now |
            jq -e "(.summary | test(\"write_log\")) and ([.waits[]?.ranks] | length > 1) and (.missing_ranks | not)"
        do sleep 0.5; done'
    [[ $(cd disks && echo node2/job-*/*.rec) == node2/job-*/rank-2.rec' 'node2/job-*/rank-3.rec ]]
    reduce
    verdict_is '.suspects[0] | .rank == 2 and .host == "node2" and any(.stack[]; .function == "write_log")'
}

@test "with a shared folder of snapshots, a timeout ends the hang on all hosts" {
    ODDRANK_STORAGE=snapshots run -124 with_hosts \
        oddrank run -o out --timeout 5 -- "$HOSTS" launch "$HALO" lock
    says HUNG 'Rank 2 (node2, '
}

@test "hosts with a file each, and a rank with its own, end a hang together" {
    ODDRANK_STORAGE=host-snapshots run -124 with_hosts oddrank run -o out --timeout 3 -- "$HOSTS" launch \
        sh -c '[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" != 3 ] || export ODDRANK_STORAGE=rank-snapshots; exec "$0" lock' "$HALO"
    says HUNG 'Rank 2 (node2, '
    equal "$(find out -name '*.rec' -printf '%f\n' | cut -d- -f1 | sort | xargs)" 'host host host rank'
}

@test "a healthy job on local folders is one job, reduced or gathered" {
    with_hosts "$HOSTS" launch env LD_PRELOAD="$RECORDER" ODDRANK_DIR=local "$HALO" none
    reduce
    reported FINISHED 'All 6 ranks'
    oddrank merge -o gathered disks/node?
    cmp out gathered
}
