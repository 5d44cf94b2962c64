import time
from marks import mark
def work():
    end = time.process_time() + 0.3
    while time.process_time() < end:
        sorted(str(number) for number in range(1000))
mark()
work()
print("done")
