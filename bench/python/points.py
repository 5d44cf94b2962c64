"""Stops real programs at random points, and holds the recorded stacks against the traceback module.

    points.py run COUNT             under the recorder; writes expected.json
    points.py compare calls.csv     prints how many points there were, and how many are right
    points.py compare samples.csv   the same for the samples that were taken at those points

The files are those of `oddrank export --format csv --nodes sites`.
"""

import collections
import contextlib
import csv
import ctypes
import importlib.util
import io
import json
import os
import random
import runpy
import signal
import sys
import time
import traceback
from types import FrameType
from typing import Optional

# Programs of the standard library. A word that starts with @ stands for that module's source.
PROGRAMS = [
    ["ast", "@argparse"],
    ["doctest", "@statistics"],
    ["pydoc", "asyncio"],
    ["tabnanny", "@typing"],
    ["pyclbr", "email.message"],
    ["doctest", "@difflib"],
    ["calendar", "--type", "html", "2000"],
    ["zipfile", "-c", "sources.zip", "@inspect"],
]
LONGEST_GAP_SECONDS = 0.002
BURN_SECONDS = 0.001

expected: "collections.Counter[str]" = collections.Counter()
chance = random.Random(1)


def describe(frame: FrameType, line: int) -> str:
    name = getattr(frame.f_code, "co_qualname", frame.f_code.co_name)
    file = os.path.basename(frame.f_code.co_filename)
    return f"{name} at {file}:{line}" if line else name


def stop_here() -> None:
    ctypes.CDLL(None).oddrank_record_mark(b"point", ctypes.c_size_t(5))
    end = time.process_time() + BURN_SECONDS
    while time.process_time() < end:
        sum(range(1000))


def on_alarm(_number: int, frame: Optional[FrameType]) -> None:
    frames = list(traceback.walk_stack(frame))
    # A jump that the compiler has added has no line.
    if all(line is not None for _, line in frames):
        expected[";".join(describe(*each) for each in reversed(frames))] += 1
        stop_here()
    set_alarm()


def set_alarm() -> None:
    if points_left() > 0:
        signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-4, LONGEST_GAP_SECONDS))


def points_left() -> int:
    return wanted - sum(expected.values())


def argument_for(word: str) -> str:
    spec = importlib.util.find_spec(word[1:]) if word.startswith("@") else None
    return spec.origin if spec and spec.origin else word


def run() -> None:
    signal.signal(signal.SIGALRM, on_alarm)
    set_alarm()
    while points_left() > 0:
        sys.argv = [argument_for(word) for word in chance.choice(PROGRAMS)]
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
            with contextlib.suppress(SystemExit):
                runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    with open("expected.json", "w", encoding="utf-8") as file:
        json.dump(expected, file)


def is_python(frame: str) -> bool:
    return ".py:" in frame or "<" in frame


def compare(path: str) -> None:
    with open("expected.json", encoding="utf-8") as file:
        known = collections.Counter(json.load(file))
    found: "collections.Counter[str]" = collections.Counter()
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            stack, is_at_point, inner = row["stack"].rpartition(";on_alarm at ")
            if is_at_point and ";stop_here at " in inner:
                found[";".join(filter(is_python, stack.split(";")))] += int(row["value"])
    if path == "samples.csv":
        known = collections.Counter({stack: found[stack] for stack in known})
    for stack in found - known:
        print("not expected:", stack, file=sys.stderr)
    print(max(sum(known.values()), sum(found.values())), sum((found & known).values()))


if sys.argv[1] == "run":
    wanted = int(sys.argv[2])
    run()
else:
    compare(sys.argv[2])
