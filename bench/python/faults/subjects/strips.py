"""A grid that is cut into strips of rows, each with a ghost row above and below."""

from typing import TypeAlias

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

Field: TypeAlias = NDArray[np.float64]


class Strip:
    def __init__(self, comm: MPI.Intracomm, rows: int, columns: int) -> None:
        self.comm = comm
        self.whole = (rows, columns)
        self.first = rows * comm.rank // comm.size
        self.end = rows * (comm.rank + 1) // comm.size
        self.above = comm.rank - 1 if comm.rank else MPI.PROC_NULL
        self.below = comm.rank + 1 if comm.rank + 1 < comm.size else MPI.PROC_NULL

    def zeros(self) -> Field:
        return np.zeros((self.end - self.first + 2, self.whole[1]))

    def bump(self) -> Field:
        rows, columns = self.whole
        y = np.arange(self.first - 1, self.end + 1)[:, None] / rows - 0.5
        x = np.arange(columns)[None, :] / columns - 0.5
        field: Field = np.exp(-40 * (x * x + y * y))
        return field

    def exchange(self, field: Field) -> None:
        requests = [self.comm.Irecv(field[0], self.above), self.comm.Irecv(field[-1], self.below)]
        requests.append(self.comm.Isend(field[1], self.above))
        requests.append(self.comm.Isend(field[-2], self.below))
        MPI.Request.Waitall(requests)

    def laplacian(self, field: Field) -> Field:
        self.exchange(field)
        result = self.zeros()
        result[1:-1, 1:-1] = (field[:-2, 1:-1] + field[2:, 1:-1] + field[1:-1, :-2]
                              + field[1:-1, 2:] - 4 * field[1:-1, 1:-1])
        return result

    def norm(self, field: Field) -> float:
        squares = np.array(np.sum(field[1:-1] ** 2))
        self.comm.Allreduce(MPI.IN_PLACE, squares)
        return float(np.sqrt(squares))
