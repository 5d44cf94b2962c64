"""Ranks without MPI. Rank 0 gathers a byte from each of the others, and answers, over loopback."""
import ctypes
import itertools
import mmap
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
import time

mode = sys.argv[1]
names = ("RANK", "WORLD_SIZE"), ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), ("PMI_RANK", "PMI_SIZE")
rank, size = next((int(os.environ[r]), int(os.environ[s])) for r, s in names if r in os.environ)


def compute(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def join(name):
    if rank == 0:
        server = socket.create_server(("127.0.0.1", 0))
        os.symlink(str(server.getsockname()[1]), name)
        peers = [server.accept()[0] for _ in range(size - 1)]
        os.unlink(name)
        return peers
    while not os.path.islink(name):
        time.sleep(0.02)
    return [socket.create_connection(("127.0.0.1", int(os.readlink(name))))]


def step(peers, message=b"x"):
    for peer in peers * (rank > 0):
        peer.send(message)
    for peer in peers:
        peer.recv(16) or time.sleep(60)
    for peer in peers * (rank == 0):
        peer.send(message)


def steps(peers, pause=0.3):
    for _ in range(int(4 / pause)):
        time.sleep(pause)
        step(peers)


def signal_steps(peers):
    """Rank 0 is kept waiting for a semaphore, and no socket is used."""
    libc = ctypes.CDLL(None)
    with open("semaphore", "a+b") as file:
        file.truncate(64)
        memory = (ctypes.c_char * 64).from_buffer(mmap.mmap(file.fileno(), 64))
    rank or libc.sem_init(memory, 1, 0)
    step(peers)
    for count in range(16):
        if rank:
            time.sleep(0.3)
            libc.sem_post(memory)
        elif count < 8:
            libc.sem_wait(memory)
        else:
            libc.sem_timedwait(memory, (ctypes.c_long * 2)(int(time.time()) + 60))


def flag_steps():
    """The ranks only sleep, and change shared memory in between."""
    descriptor = os.memfd_create("flags")
    os.ftruncate(descriptor, 1)
    flags = mmap.mmap(descriptor, 1)
    for flags[0] in range(14):
        time.sleep(0.3)


def beat(peers):
    for count in itertools.count():
        peers[0].send(b"%d " % count)
        time.sleep(0.2)


def serve(peer):
    while peer.recv(16):
        peer.send(b"not yet")


def aside(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def main():
    if mode == "silent":
        return compute(4) if rank == 1 else time.sleep(4 * (rank == 0))
    if mode == "late" and rank == 1:
        compute(4)
    if mode == "helpers":
        subprocess.run([sys.executable, "-c", "pass" if rank else "import socket; socket.create_server(('127.0.0.1', 0))"])
        for method in "fork", "spawn", "forkserver":
            with multiprocessing.get_context(method).Pool(1) as pool:
                pool.map(abs, [1])
    if mode == "client":
        unheard = socket.socket()
        unheard.bind(("127.0.0.1", 0))
        socket.socket().connect_ex(unheard.getsockname())
        return time.sleep(4)
    peers = join("port")
    step(peers)
    if mode == "steps":
        steps(peers)
    if mode == "worker":
        aside(steps, peers).join()
    if mode == "unseen":
        compute(4)
    if mode == "shared":
        signal_steps(peers)
    if mode == "flags":
        flag_steps()
    if mode in ("device", "deadlock"):
        os.makedirs("dev", exist_ok=True)
        os.open("dev/nvidia0", os.O_CREAT)
    for _ in range({"device": 40, "ticks": 600}.get(mode, 0)):
        threading.Event().wait(0.1 + 0.3 * rank * (mode == "ticks"))
    if mode == "deadlock":
        peers[0].recv(1)
    if mode == "left":
        return compute(60 * rank)
    if mode == "beats":
        aside(beat, join("beats"))
    if mode == "polls" and rank == 0:
        aside(serve, peers[0]) and time.sleep(60)
    while mode == "polls":
        step(peers) or time.sleep(0.1)
    if mode in ("loop", "beats") and rank == 1:
        compute(60)
    if mode == "fail" and rank == 1:
        sys.exit("bad batch")
    step(peers)


if __name__ == "__main__":
    main()
