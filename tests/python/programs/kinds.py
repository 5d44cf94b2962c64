import asyncio, atexit, ctypes, gc, threading
from marks import mark
class Größe:
    def __init__(self):
        self.cycle = self
        mark()
    def __del__(self):
        mark()
def numbers():
    for number in range(3):
        mark()
        yield number
def relay():
    yield from numbers()
async def later():
    await asyncio.sleep(0)
    mark()
def called_back():
    mark()
def step():
    Größe()
    gc.collect()
    sum(relay())
    ctypes.CDLL("./visit.so").visit(ctypes.CFUNCTYPE(None)(called_back))
def 最後():
    mark()
gc.disable()
step()
asyncio.run(later())
thread = threading.Thread(target=called_back)
thread.start()
thread.join()
atexit.register(最後)
