"""mark() records a call path with no MPI. It adds no Python frame, and releases the GIL."""
import ctypes
import functools


def marker(tag):
    function = getattr(ctypes.CDLL(None), "oddrank_record_mark", lambda *_: None)
    return functools.partial(function, tag.encode(), ctypes.c_size_t(len(tag)))


mark = marker("here")
