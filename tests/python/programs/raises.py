"""Rank 1 goes wrong in the way that the argument names. A comment marks each line to be blamed."""
import code
import io
import json
import multiprocessing
import queue
import sys
import threading
import time
import traceback
from contextlib import contextmanager

from mpi4py import MPI

world = MPI.COMM_WORLD
way = sys.argv[1]
is_odd = world.rank == 1 or way == "all"


class Shared:
    """Closing it is collective."""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        world.Barrier()


class Rows:
    def __iter__(self):
        return self

    def __next__(self):
        return 1

    def __del__(self):
        world.Barrier()


class Diverged(Exception):
    def __str__(self):
        return "the residual is %g" % self.args


@contextmanager
def phase():
    try:
        yield
    finally:
        world.Barrier()


def load():
    return {}["viscosity"]  # load


def work(results):
    results.put(load())


def linger():
    time.sleep(60)


def go_wrong():
    if way in ("hook", "silent"):
        sys.excepthook = lambda *_: way == "hook" and world.Abort(4)
    if way == "redirected":
        sys.stderr = io.StringIO()
    if way in ("abort", "handler_exit"):
        try:
            load()
        except KeyError:
            traceback.print_exc()
            world.Abort(1) if way == "abort" else sys.exit(1)
    elif way == "with":
        with Shared():
            load()
    elif way == "generator":
        with phase():
            load()
    elif way == "finally":
        try:
            load()
        finally:
            world.Barrier()
    elif way == "freed":
        for _ in Rows():
            load()
    elif way == "unwound":
        try:
            load()
        finally:
            for _ in range(40):
                MPI.COMM_SELF.Barrier()
    elif way == "pool":
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.apply(load)
    elif way == "package":
        json.loads("{")  # package
    elif way == "chained":
        try:
            load()
        except KeyError as error:
            raise ValueError("no fluid", 7) from error  # chained
    elif way == "thread":
        results = queue.Queue()
        threading.Thread(target=work, args=[results]).start()
        results.get()
    elif way == "exit":
        sys.exit(3)  # exit
    elif way == "exit_text":
        raise SystemExit("no mesh")  # exit_text
    elif way == "file":
        open("/nowhere/mesh")  # file
    elif way == "custom":
        raise Diverged(1.5)  # custom
    elif way == "long":
        raise ValueError("password=hunter2hunter2 \x1b[31m" + "\u00e9\u6f22" * 1000)  # long
    elif way.startswith("dealt"):
        deal_with_some()
        if way == "dealt_linger":
            linger()
        if way == "dealt_retry":
            retry()
        if way == "dealt_exit":
            sys.exit(0)
        if way == "dealt_interrupt":
            raise KeyboardInterrupt
    else:
        load()


def fetch(attempt):
    return world.recv(source=0) if attempt else load()


def retry():
    for attempt in range(2):
        try:
            fetch(attempt)
        except KeyError as error:
            kept.append(error)


def deal_with_some():
    code.InteractiveInterpreter().runsource("1 / 0")
    try:
        sys.exit(2)
    except SystemExit as error:
        kept.append(error)
    try:
        load()
    except KeyError:
        traceback.print_exc()


kept = []
for step in range(5):
    if is_odd and step == 3:
        go_wrong()
        try:
            load()
        except KeyError as error:
            sys.last_value = error
        break
    world.allreduce(step)
