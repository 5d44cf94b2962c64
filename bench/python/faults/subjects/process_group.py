"""Joins the ranks over Gloo, under torchrun or mpirun."""
# mypy: allow-untyped-calls

import os
import time

import torch
import torch.distributed as dist


def join() -> int:
    rank = int(os.environ.get("RANK") or os.environ["OMPI_COMM_WORLD_RANK"])
    size = int(os.environ.get("WORLD_SIZE") or os.environ["OMPI_COMM_WORLD_SIZE"])
    dist.init_process_group("gloo", rank=rank, world_size=size)
    torch.manual_seed(0)
    return rank


def mean(value: float) -> float:
    total = torch.tensor(value)
    dist.all_reduce(total)
    return float(total / dist.get_world_size())


def log(message: str) -> None:
    if dist.get_rank() == 0:
        print(message, flush=True)


def leave() -> None:
    # PyTorch 1.13 deadlocks on the GIL if a worker of Gloo's is still freeing its last tensors.
    time.sleep(0.5)
    dist.destroy_process_group()
