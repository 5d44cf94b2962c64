"""Writes a detector's events to a shared file run by run, and then histograms their energies."""

from collections.abc import Iterator
from typing import TypeAlias

import h5py
import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

Energies: TypeAlias = NDArray[np.float64]
comm = MPI.COMM_WORLD


class Detector:
    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self.random = np.random.default_rng(comm.rank)

    def runs(self, count: int) -> Iterator[Energies]:
        for _ in range(count):
            energies = self.random.exponential(10, size=2000)
            yield energies[energies > self.threshold]


class Store:
    def __init__(self, path: str, mode: str) -> None:
        self.file = h5py.File(path, mode, driver="mpio", comm=comm)

    def append(self, name: str, energies: Energies) -> None:
        counts = comm.allgather(len(energies))
        start = sum(counts[:comm.rank])
        dataset = self.file.create_dataset(name, (sum(counts),), "f8", chunks=(512,))
        dataset.attrs["unit"] = np.bytes_("GeV")
        dataset[start:start + len(energies)] = energies

    def shares(self) -> Iterator[Energies]:
        for name in sorted(self.file):
            dataset = self.file[name]
            start = len(dataset) * comm.rank // comm.size
            end = len(dataset) * (comm.rank + 1) // comm.size
            yield dataset[start:end]

    def close(self) -> None:
        self.file.close()


def acquire(path: str) -> None:
    store = Store(path, "w")
    for run, energies in enumerate(Detector(threshold=2).runs(6)):
        store.append(f"run-{run}", energies)
    store.close()


def analyse(path: str) -> None:
    store = Store(path, "r")
    edges = np.linspace(0, 50, 26)
    spectra = []
    for energies in store.shares():
        counts, _ = np.histogram(energies, edges)
        total = np.empty_like(counts)
        comm.Allreduce(counts, total)
        spectra.append(total)
    store.close()
    if comm.rank == 0:
        with h5py.File("spectra.h5", "w") as file:
            file["spectra"] = spectra
        print(f"{np.sum(spectra)} events in {len(spectra)} runs")


if __name__ == "__main__":
    acquire("events.h5")
    analyse("events.h5")
