"""Solves Poisson's equation by damped Jacobi sweeps, for several strengths of the source."""

from collections.abc import Iterator

import numpy as np
from mpi4py import MPI

from strips import Field, Strip


class Solver:
    def __init__(self, strip: Strip, damping: float) -> None:
        self.strip = strip
        self.damping = damping
        self.solution = strip.zeros()

    def sweeps(self, source: Field, count: int) -> Iterator[float]:
        for _ in range(count):
            residual = source + self.strip.laplacian(self.solution)
            self.solution += self.damping / 4 * residual
            yield self.strip.norm(residual)

    def save(self, path: str) -> None:
        strips = self.strip.comm.gather(self.solution[1:-1])
        if strips is not None:
            np.save(path, np.vstack(strips))


def main() -> None:
    comm = MPI.COMM_WORLD
    settings = comm.bcast({"size": 96, "damping": 0.8} if comm.rank == 0 else None)
    strip = Strip(comm, settings["size"], settings["size"])
    for strength in (0.5, 1.0, 2.0):
        solver = Solver(strip, settings["damping"])
        for sweep, residual in enumerate(solver.sweeps(strength * strip.bump(), 60)):
            if comm.rank == 0 and sweep % 20 == 0:
                print(f"strength {strength}, sweep {sweep}: residual {residual:.4g}")
        solver.save(f"solution-{strength}.npy")
    comm.Barrier()


if __name__ == "__main__":
    main()
