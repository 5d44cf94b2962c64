#!/usr/bin/env bats
# Verdicts for PyTorch jobs with a fault in one rank, under mpirun and under torchrun.
load ../common
load ../python/helpers

export OMP_NUM_THREADS=1 GLOO_SOCKET_IFNAME=lo MASTER_ADDR=127.0.0.1

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    "$PYTHON" -c 'import importlib.util as i, sys; sys.exit(not i.find_spec("torch"))' ||
        skip "$PYTHON has no PyTorch"
}

free_port() {
    "$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# judge LAUNCHER FAULT RANK: runs three ranks, and leaves their report in `out` and `text`.
judge() {
    local port command=("$MPIEXEC" -n 3 "$PYTHON")
    port=$(free_port)
    # Under Python 3.11, PyTorch 1.13 fails unless it redirects some rank. There is no rank 9.
    [[ $1 == mpirun ]] || command=("$PYTHON" -m torch.distributed.run --nproc_per_node=3
        --master_port="$port" --monitor_interval=0.5 --log_dir=logs --redirects=9:1 --tee=9:1)
    rm -rf job
    MASTER_PORT=$port timeout --kill-after=5 120 oddrank run --timeout 5 -o job -- "${command[@]}" \
        "$PROGRAMS/training.py" "${@:2}" </dev/null 3>&- || true
    oddrank report --json job >out || true
    oddrank report job >text || true
}

# names LAUNCHER FAULT OUTCOME [MARK]: rank 1 is the only suspect, at the marked line.
names() {
    judge "$1" "$2" 1
    holds ".outcome == \"$3\" and [.suspects[].rank] == [1]"
    [[ ! ${4:-} ]] ||
        holds ".suspects[0].reason | split(\"; \")[0] | contains(\"$(marked training.py "$4")\")"
}

@test "a healthy job has no finding" {
    judge torchrun none 1
    holds '.outcome == "finished" and .findings == []'
    lacks 'MPI_|(in|outside) MPI|MPI (by|calls)|same call paths' text
}

@test "an extra batch meets the others' barrier" {
    for launcher in mpirun torchrun; do
        names $launcher extra hung extra
        says_in text "the other 2 wait in barrier from <module> ($(marked training.py fewer))"
    done
}

@test "a rank has left out a batch" {
    names mpirun fewer hung fewer
}

@test "uneven batches with no barrier after them" {
    names torchrun extra-last aborted extra
    says_in text 'the other 2 had finished'
    names mpirun fewer-last aborted
    says_in text "Rank 1 had finished" "$(marked training.py extra)"
}

@test "a rank loops, sleeps, or waits for its queue or its data loader" {
    names torchrun loop hung loop
    names mpirun sleep hung sleep
    names mpirun queue hung queue
    names torchrun loader hung loader
}

@test "one rank alone makes a barrier or a receive" {
    names mpirun barrier hung barrier
    names torchrun receive hung receive
}

@test "a collective of one rank makes Gloo abort" {
    names mpirun reduce crashed
}

@test "the first to fail is blamed, and not those that miss it" {
    names torchrun raise aborted raise
    names mpirun crash crashed crash
    names torchrun abort crashed abort
    names torchrun kill killed
    names mpirun status aborted
    names torchrun leave aborted
}

@test "all ranks fail alike" {
    judge mpirun raise all
    holds '.outcome == "aborted" and .suspects == []'
}
