"""Usage: stalls.py FAULT RANK. The tests find lines by their comments."""
import ctypes
import gc
import logging
import os
import queue
import sys
import threading
import time

if sys.argv[1] == "early" and sys.argv[2] == os.getenv("OMPI_COMM_WORLD_RANK", os.getenv("PMI_RANK")):
    while not os.path.exists("starting"):
        time.sleep(0.01)
    time.sleep(0.5)
    raise SystemExit(int(sys.argv[3]))  # early
open("starting", "w").close()

from mpi4py import MPI

world = MPI.COMM_WORLD
fault = sys.argv[1] if world.rank == int(sys.argv[2]) else None


class Cycle:
    def __init__(self):
        self.me = self

    def __del__(self):
        world.Barrier()  # finaliser


def spin():
    while True:
        pass  # spin


def hold():
    go.wait()
    ctypes.PyDLL(None).sleep(1000)  # hold


def take():
    queue.Queue().get()  # queue


def strike():
    if fault == "reduce":
        world.reduce(1)  # reduce
    elif fault == "exit":
        sys.exit()  # exit
    elif fault == "logged":
        int("one")  # logged
    elif fault == "collect":
        Cycle()
        gc.collect()  # collect
    elif fault == "queue":
        thread = threading.Thread(target=take)
        thread.start()
        thread.join()  # join
    elif fault == "hold":
        threading.Thread(target=hold, daemon=True).start()
        go.set()
        spin()
    elif fault == "turns":
        threading.Thread(target=spin, daemon=True).start()
        spin()


def main():
    for turn in range(4 + (fault == "more")):
        if turn == 2:
            strike()
        if world.rank == 0:
            world.bcast(turn)
        else:
            world.bcast(None)
        world.allreduce(turn)  # allreduce


go = threading.Event()
if __name__ == "__main__":
    try:
        sys.exit(main())
    except ValueError:
        logging.exception("gave up")
