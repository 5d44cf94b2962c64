"""Clusters scattered points by mini-batch k-means, and keeps the best of several starts."""

import pickle
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float64]
CLUSTERS, DIMENSIONS = 5, 8
comm = MPI.COMM_WORLD


def load_points() -> Points:
    shards = []
    if comm.rank == 0:
        random = np.random.default_rng(0)
        centres = random.normal(scale=5, size=(CLUSTERS, DIMENSIONS))
        points = centres[random.integers(CLUSTERS, size=2048 * comm.size)]
        shards = np.split(points + random.normal(size=points.shape), comm.size)
    shard: Points = comm.scatter(shards)
    return shard


def batches(points: Points, size: int) -> Iterator[Points]:
    for start in range(0, len(points), size):
        yield points[start:start + size]


class Model:
    def __init__(self, centres: Points) -> None:
        self.centres = centres
        self.seen = np.ones(CLUSTERS)

    def distances(self, points: Points) -> Points:
        squares: Points = ((points[:, None] - self.centres) ** 2).sum(axis=2)
        return squares

    def update(self, batch: Points) -> None:
        members = np.eye(CLUSTERS)[self.distances(batch).argmin(axis=1)]
        sums = np.empty_like(self.centres)
        comm.Allreduce(members.T @ batch, sums)
        counts = comm.allreduce(members.sum(axis=0))
        self.seen += counts
        self.centres += (sums - counts[:, None] * self.centres) / self.seen[:, None]

    def inertia(self, points: Points) -> float:
        local = self.distances(points).min(axis=1).sum()
        return float(sum(comm.allgather(local)))


def fit(points: Points, start: int) -> Model:
    model = Model(comm.bcast(points[start * CLUSTERS:][:CLUSTERS].copy()))
    for epoch in range(4):
        for batch in batches(points, 256):
            model.update(batch)
        inertia = model.inertia(points)
        if comm.rank == 0:
            print(f"start {start}, epoch {epoch}: inertia {inertia:.1f}")
    return model


def main() -> None:
    points = load_points()
    models = [fit(points, start) for start in range(3)]
    best = min(models, key=lambda model: model.inertia(points))
    if comm.rank == 0:
        with open("centres.pickle", "wb") as file:
            pickle.dump(best.centres, file)
    comm.Barrier()


if __name__ == "__main__":
    main()
