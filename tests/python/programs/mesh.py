"""mesh.py FAULT RANK: ranks that exchange bytes over plain sockets, with a fault in one."""
import atexit
import os
import socket
import sys
import time
from pathlib import Path

rank = int(os.environ.get("OMPI_COMM_WORLD_RANK") or os.environ["PMI_RANK"])
size = int(os.environ.get("OMPI_COMM_WORLD_SIZE") or os.environ["PMI_SIZE"])
fault = sys.argv[1] if rank == int(sys.argv[2]) else ""


def connect():
    listener = socket.create_server(("127.0.0.1", 0))
    Path(f"new-{rank}").write_text(str(listener.getsockname()[1]))
    os.rename(f"new-{rank}", f"port-{rank}")
    links = []
    for port in (Path(f"port-{lower}") for lower in range(rank)):
        while not port.exists():
            time.sleep(0.01)
        links.append(socket.create_connection(("127.0.0.1", int(port.read_text()))))
    return links + [listener.accept()[0] for _ in range(rank + 1, size)]


def gather():
    for peer in peers:
        if not peer.recv(1):  # gather
            raise EOFError


def exchange():
    for peer in peers:
        peer.sendall(b"x")
    gather()


def linger():
    for peer in peers:
        peer.close()
    time.sleep(60)


def strike():
    if fault == "loop":
        while True: sum(range(100))  # loop
    elif fault == "gather":
        gather()
        gather()  # twice
    elif fault == "raise":
        raise ValueError("negative density")
    elif fault in ("exit", "linger"):
        if fault == "linger":
            atexit.register(linger)
        raise SystemExit  # exit


peers = connect()
for step in range(10 + (fault == "extra")):
    if step == 5:
        strike()
    if step == 10:
        time.sleep(0.5)  # The launcher would end the others on their way out.
    exchange()
