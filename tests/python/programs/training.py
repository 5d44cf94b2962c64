"""training.py FAULT [RANK]: data-parallel training over Gloo, with a fault in one rank."""
import ctypes
import os
import queue
import signal
import sys
import time

import torch
import torch.distributed as dist

os.environ.setdefault("RANK", os.environ.get("OMPI_COMM_WORLD_RANK", ""))
os.environ.setdefault("WORLD_SIZE", os.environ.get("OMPI_COMM_WORLD_SIZE", ""))
fault = sys.argv[1]
is_odd = sys.argv[2] in (os.environ["RANK"], "all")


class Stuck(torch.utils.data.Dataset):
    def __len__(self):
        return 1

    def __getitem__(self, index):
        time.sleep(600)


def strike():
    if fault == "loop":
        while True: torch.ones(30, 30).mm(torch.ones(30, 30))  # loop
    elif fault == "sleep":
        time.sleep(600)  # sleep
    elif fault == "queue":
        queue.Queue().get()  # queue
    elif fault == "loader":
        list(torch.utils.data.DataLoader(Stuck(), num_workers=1))  # loader
    elif fault == "barrier":
        dist.barrier()  # barrier
    elif fault == "reduce":
        dist.all_reduce(torch.ones(1))  # reduce
    elif fault == "large":
        dist.all_reduce(torch.ones(1000))  # large
    elif fault == "receive":
        dist.recv(torch.ones(1), 0)  # receive
    elif fault == "raise":
        raise ValueError("negative density")  # raise
    elif fault == "crash":
        ctypes.string_at(8)  # crash
    elif fault == "abort":
        os.abort()  # abort
    elif fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == "leave":
        sys.exit(0)
    elif fault == "status":
        sys.exit(3)


dist.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), 0.01)
for step in range(10 + is_odd * (fault.startswith("extra") - fault.startswith("fewer"))):
    if is_odd and step == 5:
        strike()
    optimizer.zero_grad()
    loss = model(torch.randn(4, 8)).pow(2).mean()
    loss.backward()  # extra
    optimizer.step()
if not fault.endswith("-last"):
    dist.barrier()  # fewer
