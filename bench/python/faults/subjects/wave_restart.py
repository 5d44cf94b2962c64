"""Steps the wave equation, with a shared file of snapshots and a restart from a checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager

import h5py
from mpi4py import MPI

from strips import Field, Strip


@contextmanager
def shared_file(path: str, mode: str) -> Iterator[h5py.File]:
    with h5py.File(path, mode, driver="mpio", comm=MPI.COMM_WORLD) as file:
        yield file


class Wave:
    def __init__(self, strip: Strip) -> None:
        self.strip = strip
        self.fields = {"height": strip.bump(), "speed": strip.zeros()}
        self.step = 0

    def advance(self, steps: int) -> float:
        for _ in range(steps):
            self.fields["speed"] += 0.2 * self.strip.laplacian(self.fields["height"])
            self.fields["height"] += self.fields["speed"]
            self.step += 1
        return self.strip.norm(self.fields["height"])

    def write_field(self, group: h5py.Group, name: str, field: Field) -> None:
        dataset = group.create_dataset(name, self.strip.whole, "f8")
        with dataset.collective:
            dataset[self.strip.first:self.strip.end] = field[1:-1]

    def write(self, group: h5py.Group) -> None:
        group.attrs["step"] = self.step
        for name, field in self.fields.items():
            self.write_field(group, name, field)

    def read(self, group: h5py.Group) -> None:
        self.step = int(group.attrs["step"])
        for name, field in self.fields.items():
            field[1:-1] = group[name][self.strip.first:self.strip.end]


def simulate(wave: Wave, snapshots: int) -> None:
    with shared_file(f"snapshots-{wave.step}.h5", "w") as file:
        for _ in range(snapshots):
            norm = wave.advance(10)
            wave.write(file.create_group(f"step-{wave.step}"))
            if wave.strip.comm.rank == 0:
                print(f"step {wave.step}: norm {norm:.4f}")
    with shared_file("checkpoint.h5", "w") as file:
        wave.write(file)


def main() -> None:
    strip = Strip(MPI.COMM_WORLD, 48, 48)
    simulate(Wave(strip), 4)
    restarted = Wave(strip)
    with shared_file("checkpoint.h5", "r") as file:
        restarted.read(file)
    simulate(restarted, 3)


if __name__ == "__main__":
    main()
