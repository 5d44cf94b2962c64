#!/usr/bin/env bats
# Each example gives its outcome, suspect and evidence.
load helpers

setup_file() {
    let_ranks_doze
}

# hangs EXAMPLE [ARGUMENT...]
hangs() {
    "$MPICC" -g -o example "$SOURCE_DIR/examples/$1.c" "$DOZE"
    run supervised --timeout 1 -- "$MPIEXEC" -n 4 ./example "${@:2}"
    # A wrong program need not hang: Intel MPI buffers more, and lets a barrier meet a reduction.
    if ((status != 124)); then
        local bare=0
        TIME_LIMIT=10 launch 4 ./example "${@:2}" || bare=$?
        ((bare != status)) || skip "it does not hang with this MPI"
    fi
    ((status == 124))
    says 'HUNG: '
}

suspect_is() {
    verdict_is ".outcome == \"hung\" and .suspects[0].rank == $1
                and any(.suspects[0].stack[]; .function == \"$2\")"
}

@test "one rank enters an error routine meant for all" {
    hangs lone_error
    suspect_is 2 fail_together
    says 'Rank 2 called MPI_Barrier' 'ranks 0-1,3 called MPI_Allreduce' '#6'
}

@test "a rank with no data returns before a collective" {
    hangs early_return
    suspect_is 3 MPI_Finalize
    says MPI_Allreduce early_return.c:12
}

@test "all ranks send before they receive" {
    hangs send_first
    verdict_is '.outcome == "hung" and .suspects == []'
    says 'pattern is at fault' '0 -> 1 -> 2 -> 3 -> 0' send_first.c:13
    [[ $output =~ (4096|262144)\ bytes ]]
}

@test "the root returns before its broadcast" {
    hangs root_error
    suspect_is 0 MPI_Finalize
    says MPI_Bcast root_error.c:17
}

@test "a test on local data differs at one step" {
    hangs local_test
    suspect_is 1 shrink_time_step
    says '#42'
}

@test "a Python exception on one rank" {
    need_mpi4py
    run -124 supervised --timeout 1 -- "$MPIEXEC" -n 4 /usr/bin/python3 "$SOURCE_DIR/examples/exception.py"
    suspect_is 2 '<module>'
    says 'Rank 2 raised ZeroDivisionError' exception.py:12 MPI_Allreduce
}

@test "an endless loop in a halo exchange" {
    hangs halo
    suspect_is 2 find_cell
    says 'running in find_cell' 'Ranks 1,3 wait for rank 2 in MPI_Waitall' 'MPI_Allreduce #20'
}

@test "a lock in a halo exchange" {
    hangs halo lock
    suspect_is 2 write_log
    says 'blocked in write_log'
}

@test "a blocking read in a halo exchange" {
    hangs halo read
    suspect_is 2 read_steering
    says 'blocked in read_steering'
}

@test "a wrong tag" {
    hangs wrong_tag
    verdict_is '.outcome == "hung" and ([.suspects[:2][].rank] | sort) == [1, 2]'
    says 'tag 7' 'tag 8' pass_token
}

@test "a skipped step gives no hang, and only a diff finds it" {
    "$MPICC" -g -o heat "$SOURCE_DIR/examples/heat.c" "$DOZE"
    run -0 supervised -- "$MPIEXEC" -n 3 ./heat
    mv out good
    run -0 supervised -- "$MPIEXEC" -n 3 ./heat 2
    verdict_is '.outcome == "finished" and .suspects == []'
    run -1 oddrank diff --json good out
    holds '.suspects[0].rank == 2' - <<<"$output"
    says fetch_halo
}
