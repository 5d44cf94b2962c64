import ctypes, sys, threading, time
from marks import mark
library, callback = ctypes.CDLL("./outlast.so"), ctypes.CFUNCTYPE(None)
def heir():
    mark()
    time.sleep(60)
mark()
if sys.argv[1] == "heir":
    from mpi4py import MPI
    MPI.COMM_WORLD.Barrier()
    library.run_threads(callback(heir))
arrived = threading.Event()
threading.Thread(target=library.outlast, args=[callback(arrived.set)], daemon=True).start()
arrived.wait()
time.sleep(0.05)
