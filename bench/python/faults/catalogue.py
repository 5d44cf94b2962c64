"""The programs into which faults are put, and how each is started."""

import os
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

OURS = Path(__file__).parent / "subjects"
PETSC = Path("/usr/share/doc/python-petsc4py-doc/examples/demo")
H5PY = Path("/usr/share/doc/python-h5py-doc/examples")
MPI4PY = Path("/usr/lib/python3/dist-packages/mpi4py")


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@dataclass(frozen=True)
class Subject:
    name: str
    library: str
    ranks: int
    files: tuple[Path, ...]  # The script comes first.
    arguments: str = ""
    edits: tuple[tuple[str, str], ...] = ()
    uses_torchrun: bool = False

    def sources(self) -> dict[str, str]:
        texts = {path.name: path.read_text() for path in self.files}
        for old, new in self.edits:
            texts = {name: text.replace(old, new) for name, text in texts.items()}
        return texts

    def command(self, folder: Path) -> list[str]:
        script = [str(folder / self.files[0].name), *self.arguments.split()]
        if self.uses_torchrun:
            # Under Python 3.11, torch 1.13 fails unless it redirects some rank. There is no rank 9.
            return [sys.executable, "-m", "torch.distributed.run", f"--nproc_per_node={self.ranks}",
                    "--master_addr=127.0.0.1", f"--master_port={free_port()}",
                    "--monitor_interval=0.5", "--log_dir=logs", "--redirects=9:1", "--tee=9:1", *script]
        launcher = [os.environ["MPIEXEC"], "-n", str(self.ranks)]
        if self.library == "torch":
            launcher += ["-x", "MASTER_ADDR=127.0.0.1", "-x", f"MASTER_PORT={free_port()}"]
        return [*launcher, sys.executable, *script]


def ours(*names: str) -> tuple[Path, ...]:
    return tuple(OURS / f"{name}.py" for name in names)


CLASSIFIER = ours("classifier", "spirals", "process_group")
LANGUAGE = ours("language_model", "corpus", "process_group")

SUBJECTS = (
    Subject("ringtest", "mpi4py", 4, (MPI4PY / "bench.py",), "ringtest -l 200 -n 4096",
            edits=(("from . import", "from mpi4py import"),)),
    Subject("kmeans", "mpi4py", 4, ours("kmeans")),
    Subject("jacobi", "mpi4py", 3, ours("jacobi", "strips")),
    Subject("poisson2d", "petsc4py", 4, (PETSC / "poisson2d/poisson2d.py",), "-n 24 -plot 0"),
    Subject("bratu3d", "petsc4py", 3, (PETSC / "bratu3d/bratu3d.py",), "-n 10"),
    Subject("heat", "petsc4py", 3, (PETSC / "ode/heat.py",), "-plot_history 0 -ts_max_steps 20"),
    Subject("ex2", "petsc4py", 4, (PETSC / "petsc-examples/ksp/ex2.py",)),
    # As it comes, it writes 50 GB and divides as Python 2 did.
    Subject("collective_io", "h5py", 4, (H5PY / "collective_io.py",),
            edits=(("6400*1024", "256"), ("length_x / nproc", "length_x // nproc"))),
    Subject("wave", "h5py", 3, ours("wave_restart", "strips")),
    Subject("events", "h5py", 4, ours("events")),
    Subject("classifier", "torch", 3, CLASSIFIER),
    Subject("language", "torch", 3, LANGUAGE),
    Subject("classifier_torchrun", "torch", 3, CLASSIFIER, uses_torchrun=True),
    Subject("language_torchrun", "torch", 3, LANGUAGE, uses_torchrun=True),
)
