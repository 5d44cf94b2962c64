#!/usr/bin/env bats
# Every family of calls is counted exactly, with its bytes, and gives the same results.
load ../common
load helpers

setup_file() {
    compile header.c -I"$SOURCE_DIR"
}

# expected RANK EXPRESSION: sums the awk expression over the program's own list of its calls.
expected() {
    awk "{ sum[\$1] += $2 }"'
        END { for (name in sum) if (sum[name]) printf "%s %.0f\n", name, sum[name] }' \
        "expected.$1" | sort
}

all_ranks() {
    local file
    for file in out/*/rank-*.rec; do header "$1" "$file"; done | sort
}

# check_family PROGRAM [FLAG...]
check_family() {
    local rank
    compile "$1.c" -O0 -w "${@:2}"
    launch 3 "$BATS_FILE_TMPDIR/$1"
    cat results.* >bare
    record out 3 "$BATS_FILE_TMPDIR/$1"
    cat results.* | diff bare -
    # Two empty lists would be equal too.
    [[ -s expected.0 && $(all_ranks communicator) ]]
    for rank in 0 1 2; do
        equal "$(totals out calls --ranks $rank)" "$(expected $rank 1)"
        equal "$(totals out bytes --ranks $rank)" "$(expected $rank "\$2")"
    done
    cut -d ' ' -f 1 expected.* >>"$BATS_FILE_TMPDIR/tested"

    equal "$(all_ranks request)" ''
    equal "$(all_ranks received)" "$(all_ranks sent)"
    # All members, and nobody else, know a communicator by the same id and history.
    equal "$(all_ranks communicator | uniq -c | awk '$2 > 1 && $1 != $2')" ''
}

is_wrapped() {
    nm -D "$RECORDER" | grep -q " $1$"
}

@test "sends, receives, probes, waits, tests and persistent requests" {
    check_family point_to_point
    equal "$(all_ranks sent | cut -d : -f 1)" $'0 to 1\n1 to 2\n2 to 0'
}

@test "collectives: in place, among neighbours, between groups, with rubbish in unused arguments" {
    check_family collectives
}

@test "communicators" {
    # With or without the recorder, Open MPI's treematch can hang in MPI_Dist_graph_create.
    OMPI_MCA_topo=basic check_family communicators
    (($(all_ranks communicator | uniq | wc -l) > 15))
}

@test "one-sided calls" {
    # Debian turns pt2pt off, and Open MPI 5 has none.
    OMPI_MCA_osc=^ucx check_family one_sided
}

@test "MPI-IO" {
    # When Open MPI sieves a collective write, it may write old bytes over another rank's next one.
    OMPI_MCA_fbtl_posix_write_datasieving=false check_family files
}

@test "buffers and the server of names" {
    check_family buffers_and_names
}

@test "the MPI_Count forms" {
    is_wrapped MPI_Send_c || skip "this MPI has none"
    for family in point_to_point collectives one_sided files; do
        rm -rf out
        check_family $family -DLARGE
    done
}

@test "spawned jobs get records of their own" {
    compile spawn.c
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
    launch 1 "$BATS_FILE_TMPDIR/spawn" || skip "this MPI cannot spawn here"
    LD_PRELOAD=$RECORDER ODDRANK_DIR=out launch 1 "$BATS_FILE_TMPDIR/spawn"
    equal "$(for job in out/*/; do totals "$job" calls; done | grep -Ev 'Init|Finalize' | sort)" \
        "$(printf 'MPI_%s\n' 'Comm_disconnect '{1,1,2} 'Comm_spawn 1' 'Comm_spawn_multiple 1' \
            'Recv '{1,1} 'Send 2')"
}

@test "a program that uses a session and never calls MPI_Init" {
    is_wrapped MPI_Session_init || skip "this MPI has no sessions"
    compile session.c
    run -0 record out 2 "$BATS_FILE_TMPDIR/session"
    equal "$output" 'sum 3'
    equal "$(totals out calls --ranks 1)" "$(printf 'MPI_%s 1\n' Allreduce Comm_create_from_group \
        Comm_free Session_finalize Session_init)"
    equal "$(totals out bytes --ranks 1)" 'MPI_Allreduce 4'

    run -0 record mixed 2 "$BATS_FILE_TMPDIR/session" mixed
    equal "$output" 'sum 3'
    equal "$(totals mixed bytes --ranks 1)" 'MPI_Allreduce 4'
    oddrank report --json mixed >verdict
    holds '.findings == []' verdict
}

@test "every function of mpi.h is either recorded or listed as local" {
    echo '#include <mpi.h>' >header.c
    # A type's name comes before "(*" or, in MPICH, "(QMPI_".
    "$MPICC" -E header.c | tr '\n' ' ' | grep -oE '\bP?MPI_[A-Z][a-z0-9_]* *\( *[^ *Q]' |
        sed -E 's/^P?MPI_//; s/(_c)? *\(.*//' | sort -u >declared
    sed -n 's/_c$//; s/^MPI_//p' <(nm -D --defined-only --format=just-symbols "$RECORDER") >wrapped
    sed '/^#/d' "$SOURCE_DIR/pmpi/local_functions.txt" | tr -s ' \n' '\n' | grep . >local
    (($(wc -l <declared) > 300))
    equal "$(grep -vxFf wrapped declared | grep -vxEf local)" ''
    equal "$(cut -d ' ' -f 1 "$SOURCE_DIR/pmpi/functions.txt" | grep -xEf local)" ''
}

@test "those tests leave out no wrapper but the ones named here" {
    [[ -f $BATS_FILE_TMPDIR/tested ]] || skip "they did not run"
    local elsewhere='Abort|Init_thread|Pcontrol|Comm_set_name'
    elsewhere+='|(Type|Group|Op|Info)_[a-z_]+'
    elsewhere+='|Comm_spawn|Comm_spawn_multiple|Session_init|Session_finalize|Comm_create_from_group'
    local untested='Comm_accept|Comm_connect|Comm_join|Intercomm_create_from_groups'
    equal "$(nm -D --defined-only --format=just-symbols "$RECORDER" | sed -n 's/_c$//; /^MPI_/p' |
        grep -vxFf "$BATS_FILE_TMPDIR/tested" |
        grep -vxE "MPI_($elsewhere|$untested)")" ''
}

@test "failed polls are counted exactly, each on its path, and time is in nanoseconds" {
    compile polls.c
    run -0 record out 2 "$BATS_FILE_TMPDIR/polls"
    has_lines "$(arrows out failed_polls --ranks 0)" 'often test 9000' 'seldom test 1000'
    equal "$(totals out failed_polls --ranks 0)" "$(printf 'MPI_%s\n' 'Iprobe 777' \
        'Request_get_status 777' 'Test 10000' 'Testall 777' 'Testany 777' 'Testsome 777')"
    has_lines "$(totals out calls --ranks 0)" 'MPI_Test 10001' 'MPI_Request_get_status 778'

    # The call sleeps for 0.2 s, and lies within the program's own measurement.
    local time
    time=$(total MPI_Allreduce out time --ranks 0)
    ((time > 190000000 && time < output * 105 / 100))
}
