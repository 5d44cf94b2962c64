"""Code that differs only in a name, a file or a line, and that mostly gets one address."""
import sys, weakref
from marks import mark
addresses, deaths, turns = set(), [], int(sys.argv[1])
for turn in range(turns):
    for name, file, gap in ("fa", "a.py", 1), ("fb", "a.py", 1), ("fb", "b.py", 1), ("fb", "b.py", 2):
        scope = {"mark": mark}
        exec(compile(f"def {name}():" + "\n" * gap + " mark()", file, "exec"), scope)
        scope[name]()
        addresses.add(id(scope[name].__code__))
        watcher = weakref.ref(scope[name].__code__, deaths.append)
        scope.clear()
print("reused", len(addresses) < turns, "freed", len(deaths) > 0)
