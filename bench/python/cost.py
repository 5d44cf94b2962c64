"""From 20 frames deep, prints the nanoseconds of an mpi4py call and of traceback.extract_stack()
("calls"), or the CPU seconds of a loop of pure Python ("loop")."""

import sys
import time
import traceback
from typing import Callable

DEPTH = 20


def best_ns(function: Callable[[], object], count: int) -> float:
    best = float("inf")
    for _ in range(200):
        start = time.perf_counter_ns()
        for _ in range(count):
            function()
        best = min(best, (time.perf_counter_ns() - start) / count)
    return best


def loop() -> float:
    start = time.process_time()
    total = 0
    for number in range(20_000_000):
        total += number & 7
    return time.process_time() - start


def nested(function: Callable[[], float]) -> float:
    """Each frame is of another function, as in a real program."""
    outer = function
    for level in range(DEPTH - 4):
        scope = {"inner": outer}
        exec(f"def level{level}(): return inner()", scope)
        outer = scope[f"level{level}"]
    return outer()


if sys.argv[1] == "calls":
    from mpi4py import MPI

    call_ns = nested(lambda: best_ns(MPI.COMM_SELF.Barrier, 5000))
    print(f"{call_ns:.1f} {nested(lambda: best_ns(traceback.extract_stack, 20)):.0f}")
else:
    print(nested(lambda: loop()))
