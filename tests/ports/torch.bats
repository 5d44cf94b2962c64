#!/usr/bin/env bats
# PyTorch jobs that talk through Gloo, under an MPI launcher and under torchrun.
load ../run/helpers

export GLOO_SOCKET_IFNAME=lo OMP_NUM_THREADS=1 MASTER_ADDR=127.0.0.1

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    python=/usr/bin/python3
    "$python" -c 'import torch' || skip 'PyTorch is not installed'
    export MASTER_PORT=$((20000 + RANDOM % 10000))
    # Without the redirections, Debian's torchrun fails on Python 3.11.
    torchrun=("$python" -m torch.distributed.run -r 1 -t 1 --master_port "$MASTER_PORT" --nproc_per_node 2)
    cat >train.py <<'END'
import os, sys, time
if "mpi4py" in sys.argv:
    from mpi4py import MPI
import torch, torch.distributed as dist

def main(mode):
    for ours, theirs in ("RANK", "RANK"), ("WORLD_SIZE", "SIZE"):
        os.environ.setdefault(ours, os.getenv("OMPI_COMM_WORLD_" + theirs) or os.getenv("PMI_" + theirs, ""))
    dist.init_process_group("gloo")
    is_odd = dist.get_rank() == 1
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 1))
    data = torch.utils.data.DataLoader(torch.ones(12 + (mode == "extra" and is_odd), 2), num_workers=1,
                                       multiprocessing_context="spawn" if is_odd else "fork")
    for batch in data:
        time.sleep(0.7 * (mode == "slow"))
        if mode == "again" and is_odd and os.environ["TORCHELASTIC_RESTART_COUNT"] == "0":
            os.abort()
        model(batch).sum().backward()
    dist.barrier()

if __name__ == "__main__":
    main(sys.argv[1])
END
}

records_are() {
    equal "$(find out -name '*.rec' -printf '%f\n' | sort | xargs)" "$*"
}

@test "slow steps outlast the timeout, and data loaders are no ranks" {
    run -0 supervised --timeout 3 -- "$MPIEXEC" -n 2 "$python" train.py slow
    says 'FINISHED' 'Both ranks'
    records_are rank-0.rec rank-1.rec
}

@test "so they do in a program that has started MPI" {
    need_mpi4py
    sed -i 's/"spawn" if is_odd else //' train.py
    run -0 supervised --timeout 5 -- "$MPIEXEC" -n 2 "$python" train.py slow mpi4py
    records_are rank-0.rec rank-1.rec
}

@test "an uneven batch is ended under an MPI launcher" {
    run -124 supervised --timeout 3 -- "$MPIEXEC" -n 2 "$python" train.py extra
    says HUNG
    records_are rank-0.rec rank-1.rec
}

@test "and under torchrun" {
    run -124 supervised --timeout 3 -- "${torchrun[@]}" train.py extra
    says HUNG
    records_are rank-0.rec rank-1.rec
}

@test "also if its workers import mpi4py" {
    need_mpi4py
    sed -i 's/"spawn" if is_odd else //' train.py
    run -124 supervised --timeout 3 -- "${torchrun[@]}" train.py extra mpi4py
    says HUNG
    records_are rank-0.rec rank-1.rec
}

@test "a restart is another job, and torchrun is no rank even if a launcher started it" {
    run -0 supervised -- "$MPIEXEC" -n 1 "${torchrun[@]}" --max_restarts 1 --monitor_interval 0.2 train.py again
    [[ $output == *'CRASHED: SIGABRT'*'Rank 1'*FINISHED* ]]
    records_are rank-0.rec rank-0.rec rank-1.rec rank-1.rec
}
