#!/usr/bin/env bats
# For `make check-slurm`, after `make install`: examples/job.sbatch on a cluster of one node.
load ../common
load cluster

can_start_cluster() {
    ((EUID == 0)) && type slurmctld slurmd munged &>/dev/null
}

setup_file() {
    export PATH=$BINDIR:$PATH
    if can_start_cluster; then start_cluster "$BATS_FILE_TMPDIR"; fi
}

teardown_file() {
    if can_start_cluster; then stop_cluster "$BATS_FILE_TMPDIR"; fi
}

# submit EXAMPLE: the job's output goes into $output.
submit() {
    can_start_cluster || skip "needs root, slurmctld, slurmd and munge"
    "$MPICC" -g -o app "$SOURCE_DIR/examples/$1"
    timeout 300 sbatch --wait -o job.txt "$SOURCE_DIR/examples/job.sbatch" ./app || true
    run -0 cat job.txt
}

@test "a healthy batch job is reported as finished" {
    submit heat.c
    [[ $output == *'Total heat'*'FINISHED'*'All 4 ranks finished'* ]]
}

@test "a job that hangs until its time limit leaves a verdict after it" {
    submit halo.c
    [[ $output == *'DUE TO TIME LIMIT'*'HUNG: '*'Rank 2 '*'find_cell'* ]]
    run -1 oddrank report oddrank-*
    [[ $output == *'HUNG: '*'Rank 2 '* ]]
}

@test "a step of one task is recorded without MPI" {
    can_start_cluster || skip "needs root, slurmctld, slurmd and munge"
    run -0 timeout 120 srun -n1 oddrank run -o inside sleep 0
    [[ $output == *FINISHED* ]]
    run -0 timeout 120 oddrank run -o outside -- srun -n1 sleep 0
    [[ $output == *FINISHED* ]]
}
