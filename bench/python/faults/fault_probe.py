"""What an edited subject calls. It writes into the current folder.

In a recorded run it starts no thread and handles no signal, so the recorder sees only the subject.
"""

import atexit
import faulthandler
import itertools
import json
import os
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import Any

RANK = int(os.environ.get("RANK") or os.environ["OMPI_COMM_WORLD_RANK"])

visits: Counter[str] = Counter()
loops: dict[str, list[tuple[int, int]]] = {}
collectives = 0
is_child = False


def leave_child_alone() -> None:
    global is_child
    is_child = True
    sys.setprofile(None)


os.register_at_fork(after_in_child=leave_child_alone)


def has_started() -> bool:
    """mpi4py and petsc4py start MPI when these modules are imported."""
    if "mpi4py.MPI" in sys.modules or "petsc4py.PETSc" in sys.modules:
        return True
    distributed = sys.modules.get("torch.distributed")
    return distributed is not None and bool(distributed.is_initialized())


def count(site: str) -> int:
    if not is_child and has_started():
        visits[site] += 1
        return visits[site]
    return 0


# ---- The trial run ----


def save_counts() -> None:
    Path(f"counts-{RANK}.json").write_text(json.dumps({"visits": visits, "loops": loops}))


def visit(site: str, is_collective: bool) -> None:
    global collectives
    is_first = not visits
    if count(site) and is_first:
        atexit.register(save_counts)
    collectives += is_collective


def count_turns(site: str, items: Iterable[Any]) -> Iterator[Any]:
    """Notes the visit and its length, if the loop ends by itself with a collective in each turn."""
    number = visits.get(site)
    turns = collective_turns = 0
    for item in items:
        before = collectives
        yield item
        turns += 1
        collective_turns += collectives > before
    if number and turns == collective_turns > 1:
        loops.setdefault(site, []).append((number, turns))


# ---- A run with a fault ----


def is_due(rank: int, number: int) -> bool:
    if rank != RANK or count("fault") != number:
        return False
    Path("struck").touch()
    return True


def repeat_last(items: Iterable[Any]) -> Iterator[Any]:
    item = None
    for item in items:
        yield item
    yield item


def uneven(rank: int, number: int, turns: int, change: int, items: Iterable[Any]) -> Iterable[Any]:
    if not is_due(rank, number):
        return items
    if "STUCK_AFTER" in os.environ:
        report_last_stack(float(os.environ["STUCK_AFTER"]))
    if change < 0:
        return itertools.islice(items, turns - 1)
    if isinstance(items, range):
        return range(items.start, items.stop + items.step, items.step)
    return repeat_last(items)


def report_last_stack(patience: float) -> None:
    """Writes the stack, innermost first, when the rank dies or makes no call for so long."""
    stack = os.open("last-stack", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    postponed = 0.0

    def postpone(*_: object) -> None:
        nonlocal postponed
        if time.monotonic() > postponed + 0.1:
            postponed = time.monotonic()
            faulthandler.dump_traceback_later(patience, file=stack, exit=True)

    def report_exception(_kind: object, _error: object, trace: TracebackType | None) -> None:
        os.write(stack, "".join(reversed(traceback.format_tb(trace))).encode())

    def report_end() -> None:
        Path("ended").touch()
        os._exit(1)  # MPI_Finalize may hang, and by then faulthandler is gone.

    faulthandler.enable(stack)
    faulthandler.register(signal.SIGTERM, stack, chain=True)
    sys.excepthook = report_exception
    atexit.register(report_end)
    postpone()
    sys.setprofile(postpone)
