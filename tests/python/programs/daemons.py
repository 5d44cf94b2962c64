"""Threads that are still in calls when the interpreter frees their states."""
import threading, time
from marks import mark
def work(depth):
    while not depth:
        mark()
    sorted([0], key=lambda _: work(depth - 1))
for depth in range(6):
    threading.Thread(target=work, args=(depth,), daemon=True).start()
time.sleep(0.05)
print("done")
