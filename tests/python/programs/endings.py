import ctypes, sys, threading, time
from mpi4py import MPI
def crash():
    ctypes.string_at(8)
def doze():
    time.sleep(600)
def spin():
    while True: pass
def in_thread():
    thread = threading.Thread(target=doze)
    thread.start()
    thread.join()
if MPI.COMM_WORLD.rank == 1:
    globals()[sys.argv[1]]()
MPI.COMM_WORLD.Barrier()
