"""The Spack recipe. docs/sites.md says how to use it."""

import os

from spack.package import depends_on, license, requires, variant, version, when
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Oddrank(AutotoolsPackage):
    """Names the rank of an MPI job that hangs, crashes or differs, and says where and why."""

    # What `make dist` wrote, in the folder where Spack is run.
    url = f"file://{os.getcwd()}/oddrank-0.1.0.tar.gz"
    manual_download = True

    license("MIT AND GPL-2.0-or-later")

    version("0.1.0")

    variant("tools", default=True, description="Build the offline tools beside the recorder")
    variant("exact", default=False, when="+tools", description="Build the Valgrind tool")
    variant("zydis", default=False, description="Build --watch, if the system has Zydis 4")

    requires("platform=linux")

    for tool in ("c", "cxx", "pkgconfig", "xxhash@0.8:"):
        depends_on(tool, type="build")
    depends_on("mpi")
    depends_on("libunwind")
    depends_on("libunwind@1.7:", when="target=aarch64:")
    depends_on("libpfm4")
    depends_on("zstd@1.4:")

    with when("+tools"):
        depends_on("elfutils")
        depends_on("glib@2.66:")
        depends_on("graphviz+expat+pangocairo")
        depends_on("jansson")
    depends_on("valgrind@3.19:", when="+exact", type=("build", "link", "run"))

    def configure_args(self) -> "list[str]":
        return [
            f"MPICC={self.spec['mpi'].mpicc}",
            *self.enable_or_disable("tools"),
            *self.enable_or_disable("exact"),
            *self.with_or_without("zydis"),
        ]
