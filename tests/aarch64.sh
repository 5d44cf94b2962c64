#!/usr/bin/env bash
# Cross-compiles the recorder and the tools for aarch64, and runs unit tests and one rank under QEMU.
#
#     tests/aarch64.sh FOLDER
#
# Needs Debian's g++-aarch64-linux-gnu and qemu-user. The arm64 libraries are unpacked in FOLDER,
# so the system's own packages do not change.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:?name a folder to work in}"
work=$(realpath "$1")
root=$work/root
host=aarch64-linux-gnu
libraries=(libunwind-dev libpfm4-dev libgraphviz-dev libdw-dev libglib2.0-dev libjansson-dev libxxhash-dev
    libzstd-dev libcmocka-dev libmpich-dev libstdc++6)

unpack_libraries() {
    mkdir -p "$work"/apt/{lists,archives}/partial "$root"
    : >"$work/apt/status"
    local package apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" -o Dir::Cache="$work/apt"
        -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "${libraries[@]}"
    for package in "$work"/apt/archives/{lib,zlib,linux-libc,uuid}*.deb; do
        dpkg-deb -x "$package" "$root"
    done
    # Links to absolute paths would lead out of the root.
    find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
        ln -sfn "$root$(readlink "$link")" "$link"
    done
    touch "$root/unpacked"
}

[[ -e $root/unpacked ]] || unpack_libraries
[[ -e $top/configure ]] || "$top/autogen.sh"
mkdir -p "$work/build"
cd "$work/build"
export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$host/pkgconfig:$root/usr/share/pkgconfig
configure=("$top/configure" --quiet --host="$host" --with-sysroot="$root" --enable-werror CC="$host-gcc --sysroot=$root"
    MPICC=false MPI_CPPFLAGS="-isystem $root/usr/include/$host/mpich")
# An older libunwind must be refused. Nothing below signs its return addresses, so there it serves all the same.
if ! pkg-config --atleast-version=1.7 libunwind-generic; then
    refusal=$("${configure[@]}" 2>&1) && exit 1
    grep 'libunwind before 1.7' <<<"$refusal"
    echo "SKIP: libunwind 1.7 on aarch64, since this system has $(pkg-config --modversion libunwind-generic)"
    configure+=(UNWIND_CFLAGS="-I$root/usr/include" UNWIND_LIBS=-lunwind-generic)
fi
"${configure[@]}"
make -j"$(nproc)"

export QEMU_LD_PREFIX=$root
make -C tests/io -j"$(nproc)" check LOG_COMPILER=qemu-aarch64 TESTS='layout merging reading samples sources'
make -C tests/diagnosis -j"$(nproc)" check LOG_COMPILER=qemu-aarch64

# One rank needs no launcher.
$host-gcc --sysroot="$root" -g -O1 -fno-inline -I"$root/usr/include/$host/mpich" -o heat "$top/examples/heat.c" \
    -lmpich -lm -Wl,-rpath-link,"$root/usr/lib/$host:$root/lib/$host"
rm -rf out
timeout 120 qemu-aarch64 -E LD_PRELOAD="$PWD/pmpi/.libs/liboddrank.so" -E ODDRANK_DIR=out ./heat
qemu-aarch64 tools/oddrank export --format folded --metric calls -o heat.folded out
grep 'main;.*fetch_halo;MPI_' heat.folded

# Moving a handler's frame, and changing stacks, are written for each processor.
for scenario in stacks:{handlers,much,jump,mark} faults:{survive,leave} signals:{waits,older-calls}; do
    program=${scenario%:*}
    [[ -x $program ]] || $host-gcc --sysroot="$root" -O1 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -pthread -Wl,-z,now \
        -I"$top" -I"$root/usr/include/$host/mpich" -o "$program" "$top/tests/harmless/programs/$program.c" -lm
    rm -rf out
    # shellcheck disable=SC2016 # The inner shell expands them.
    diff <(timeout 60 qemu-aarch64 "./$program" "${scenario#*:}"; echo $?) \
        <(timeout 60 sh -c 'exec qemu-aarch64 -E ODDRANK_COMMAND_PID=$$ -E ODDRANK_DIR=out -E LD_PRELOAD="$0" "$@"' \
            "$PWD/pmpi/.libs/liboddrank.so" "./$program" "${scenario#*:}"; echo $?)
    ls out/*/rank-0.rec
done
