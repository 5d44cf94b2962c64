"""read_trace.py FILE: checks trace events against what Perfetto's importer demands, and prints each
as PROCESS|TRACK|SECONDS|SECONDS LONG|NAME|KEY=VALUE..., or a counter as PROCESS|NAME|SECONDS|VALUE."""
import json
import sys
from decimal import Decimal


def seconds(microseconds):
    return f"{microseconds / 1000000:.3f}"


sys.stdout.reconfigure(encoding="utf-8")
with open(sys.argv[1], encoding="utf-8") as file:
    events = json.load(file, parse_float=Decimal)["traceEvents"]
names, owners, ends = {}, {}, {}
for event in events:
    phase, pid, tid, start, args = (event[key] for key in ("ph", "pid", "tid", "ts", "args"))
    assert 0 < pid < 2**32 and 0 < tid < 2**32 and 0 <= start < 2**63 / 1000, event
    assert owners.setdefault(tid, pid) == pid, f"a thread of two processes: {event}"
    if phase == "M":
        names[{"process_name": pid, "thread_name": tid}[event["name"]]] = args["name"]
        continue
    process = names[pid].split(" (")[0]
    if phase == "C":
        for key, value in args.items():
            assert isinstance(value, (int, Decimal)), event
            print(process, f"{event['name']} {key}", seconds(start), f"{float(value):g}", sep="|")
        continue
    assert phase == "X" or (phase == "i" and event["s"] == "t"), event
    length = event["dur"] if phase == "X" else 0
    if phase == "X":
        assert length >= 0 and start >= ends.get(tid, 0), f"slices overlap: {event}"
        ends[tid] = start + length
    details = (f"{key}={value}" for key, value in args.items())
    print(process, names[tid], seconds(start), seconds(length), event["name"], *details, sep="|")
