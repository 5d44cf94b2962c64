"""Earlier collections leave their lists on the stack, at many depths."""
import functools, gc, random, threading
from marks import mark
chance = random.Random(1)
def down(most, function, left=None):
    left = chance.randrange(most) if left is None else left
    deeper = functools.partial(down, most, function, left - 1)
    if not left:
        function()
    elif chance.randrange(2):
        sorted([0], key=lambda _: deeper())
    else:
        deeper()
class Cycle:
    def __init__(self, last_words):
        self.cycle, self.last_words = self, last_words
    def __del__(self):
        self.last_words()
def collect():
    gc.collect(0)
def finaliser():
    mark()
def bystander():
    mark()
turn = threading.Barrier(2)
def collect_slowly():
    for _ in range(100):
        turn.wait()
        Cycle(lambda: (turn.wait(), turn.wait()))
        collect()
        turn.wait()
gc.disable()
for _ in range(100):
    down(8, collect)
    Cycle(lambda: down(3, finaliser))
    down(4, collect)
threading.Thread(target=collect_slowly).start()
for _ in range(100):
    down(8, collect)
    turn.wait(), turn.wait()
    down(8, bystander)
    turn.wait(), turn.wait()
