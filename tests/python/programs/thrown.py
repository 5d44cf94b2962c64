import ctypes
from marks import mark
def inner():
    try:
        yield
    except KeyError:
        mark()
        yield
def outer():
    yield from inner()
def called_back():
    generator = outer()
    next(generator)
    generator.throw(KeyError())
ctypes.CDLL("./visit.so").visit(ctypes.CFUNCTYPE(None)(called_back))
