#!/usr/bin/env bash
# How jobs.tar.xz was made: record.sh PREFIX, where PREFIX holds an installed oddrank.
# No test runs it, for the kept jobs also show that the files of release 0.1.0 still open.
# It needs Open MPI and ScaLAPACK's tests. Records name their host and their paths, so run it as
# root under `unshare --uts`; it works in /tmp/job.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
top=$here/../..
if [[ $(readlink /proc/self/ns/uts) == "$(readlink "/proc/$PPID/ns/uts")" ]]; then
    echo "record.sh: run it under unshare --uts" >&2
    exit 2
fi
hostname node1
mkdir /tmp/job
trap 'rm -rf /tmp/job' EXIT
cp -a "$1" /tmp/job/oddrank
cd /tmp/job
export PATH=/tmp/job/oddrank/bin:/usr/bin:/bin OPENBLAS_NUM_THREADS=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1

# run NAME ARGUMENT...
run() {
    timeout --kill-after=5 90 oddrank run -o "out/$1" "${@:2}" </dev/null || true
}

# job NAME COMMAND...
job() {
    run "$1" --timeout 2 -- mpiexec.openmpi -n 4 "${@:2}"
}

# inject NAME COMMAND FAULT RANK CALL: as the campaign does.
inject() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    job "$1-$3-$4" env INJECT="${*:3}" INJECT_LOG="$1-$3-$4.log" \
        sh -c 'LD_PRELOAD=/tmp/job/inject.so:$LD_PRELOAD exec "$0"' "$2"
}

# exact NAME PROGRAM OPTION...: no names are saved, so the program stays with the records.
exact() {
    mkdir "$1"
    cp "$2" "$1/app"
    (cd "$1" && oddrank exact -o "../out/$1" "${@:3}" ./app)
    cp "$2" "$(echo "out/$1"/*/)app"
}

failures() {
    for name in early_return local_test lone_error root_error send_first wrong_tag; do
        job $name ./$name
    done
    job halo-loop ./halo
    job halo-lock ./halo lock
}

injected_faults() {
    inject ring ./wrong_number block 3 12
    inject ring ./wrong_number crash 2 25
    inject ring ./wrong_number exit 1 18
    inject heat ./heat skip 2 2
    inject lu ./xdlu spin 1 40
    inject lu ./xdlu crash 0 30
    inject lu ./xdlu skip 3 20
    inject lu ./xdlu drop 2 10
}

analyses() {
    job heat-good ./heat
    job heat-bad ./heat 2
    run values-good --values -- mpiexec.openmpi -n 4 ./wrong_number
    run values-bad --values -- mpiexec.openmpi -n 4 ./wrong_number shortcut
    exact footprint wasteful --interval 20000 -a footprint
    exact waste wasteful -a dead-stores,silent-stores,silent-loads
    exact functions wasteful -a footprint,functions
    exact functions-small smaller -a footprint,functions
    run dead-stores --watch dead-stores -- ./dead_stores
    OMP_NUM_THREADS=2 run sharing --watch sharing -- ./false_sharing
}

cp "$top"/examples/*.c "$top"/bench/campaign/{inject.c,doze.c,doze.h} "$top/tests/html/programs/wasteful.c" .
for name in early_return halo heat local_test lone_error root_error send_first wrong_tag wrong_number; do
    mpicc.openmpi -g -o $name $name.c -lm
done
mpicc.openmpi -O2 -D_GNU_SOURCE -shared -fPIC -o inject.so inject.c doze.c -ldl
cc -g -O2 -o dead_stores dead_stores.c
cc -g -O2 -fopenmp -o false_sharing false_sharing.c
# Without libc, whose names would depend on the machine that reads the records.
echo 'int main(void); void _start(void) { __asm__("syscall" :: "D"(main()), "a"(60)); }' >start.c
cc -g -static -nostdlib -o wasteful wasteful.c start.c
sed -i 's/CELLS = 4096/CELLS = 1024/' wasteful.c
cc -g -static -nostdlib -o smaller wasteful.c start.c
cp /usr/lib/*/scalapack/openmpi-tests/xdlu .
printf '%s\n' "'LU'" "'MPI'" "'LU.out'" 6 1 24 24 1 3 1 3 1 3 1 2 2 1.0 F >LU.dat

analyses &
failures &
injected_faults
wait

mkdir jobs
for folder in out/*; do
    name=${folder#out/}
    oddrank merge -o "jobs/$name.profile" "$folder"
    mv "$folder"/*/ "jobs/$name"
done
tar -c --sort=name --owner=0 --group=0 --numeric-owner -C jobs . | xz -9e >"$here/jobs.tar.xz"
