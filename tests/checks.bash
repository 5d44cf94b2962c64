# shellcheck shell=bash disable=SC2154 # quickstart sets the variables, and then sources this file.
# What `./quickstart test` and `./quickstart ports` run.

test_packages=("${build_packages[@]}" "${mpi_packages[@]}" libmpich-dev mpich libhdf5-openmpi-dev
    gfortran ccache git libcmocka-dev bats shellcheck clang-format clang-tidy mypy node-typescript
    node-css-tree tidy lammps lammps-examples hpcc scalapack-mpi-test python3-mpi4py python3-dev
    chromium firefox-esr nodejs environment-modules iproute2 jq libdevel-nytprof-perl libxml2-utils man-db
    groff-base poppler-utils python3-networkx strace time)
port_packages=(g++-aarch64-linux-gnu qemu-user slurmctld slurmd slurm-client munge
    libpetsc-real-dev libpetsc3.18-dev-examples libpython3.11-testsuite
    python3-petsc4py python3-h5py-mpi python3-torch)

# tally PASSED FAILED SKIPPED: in a file, since checks run side by side.
tally() {
    echo "$*" >>"$work/tally"
}

# step NAME COMMAND...: one check.
step() {
    local name=$1 start=$SECONDS
    shift
    if quietly "$work/$name.log" "$@"; then
        tally 1 0 0
        echo "PASS: $name ($((SECONDS - start)) s)"
        if grep -E '^SKIP:|^ok .* # skip' "$work/$name.log"; then tally 0 0 1; fi
    else
        tally 0 1 0
        echo "FAIL: $name ($((SECONDS - start)) s)"
        return 1
    fi
}

# count_results FOLDER PATTERN: how many of Automake's test results match.
count_results() {
    find "$1" -name '*.trs' -exec cat {} + | grep -cE "^:test-result: ($2)\b" || true
}

# suite FOLDER: `make check` in a folder of $work, with each case counted.
suite() {
    local folder=$work/$1 log=$work/check-${1//\//-}.log start=$SECONDS status=0 result
    # Compile in parallel, then run one by one: each MPI test already fills a small machine.
    { make -C "$folder" -j"$jobs" check TEST_LOGS= && make -C "$folder" -k check; } \
        >"$log" 2>&1 </dev/null || status=$?
    local passes failures skips
    passes=$(count_results "$folder" 'PASS|XFAIL')
    failures=$(count_results "$folder" 'FAIL|XPASS|ERROR')
    skips=$(count_results "$folder" SKIP)

    grep '^SKIP:' "$log" || true
    while read -r result; do
        echo "--- ${result%.trs}.log"
        cat "${result%.trs}.log"
    done < <(grep -rlE --include='*.trs' '^:test-result: (FAIL|XPASS|ERROR)' "$folder")
    if ((failures == 0 && (status != 0 || passes == 0))); then
        cat "$log"
        echo "make check broke off, or ran no test"
        failures=1
    fi
    tally "$passes" "$failures" "$skips"
    ((failures)) && result=FAIL || result=PASS
    echo "$result: make check in $1 ($passes of $((passes + failures + skips)), $((SECONDS - start)) s)"
}

# strict_build NAME CONFIGURE_ARGUMENT...
strict_build() {
    build "$@" --enable-werror CC='ccache gcc'
}

check_demo() {
    run_demo openmpi 2>&1 | tee "$work/demo.txt" && grep 'HUNG: .*Rank 2 ' "$work/demo.txt" &&
        pdftotext "$work/diff.pdf" - | grep fetch_halo &&
        grep -E -- '-> "fetch_halo.*label="?20\b' "$work/diff.dot"
}

check_recorder_alone() {
    strict_build recorder-alone --disable-tools MPICC=mpicc.openmpi &&
        ls "$work"/recorder-alone/prefix/lib/lib{oddrank,stacktracer}.so &&
        [[ ! -e $work/recorder-alone/prefix/bin/tracerSum ]]
}

# The tests have run already, so distcheck only compiles them. That it would have found all of
# their files follows from the archive holding every file of the repository.
check_distribution() {
    mkdir "$work/dist" && (cd "$work/dist" && "$top/configure" MPICC=mpicc.openmpi) || return
    make -C "$work/dist" -j"$jobs" distcheck TEST_LOGS= \
        DISTCHECK_CONFIGURE_FLAGS='MPICC=mpicc.openmpi CFLAGS=-O0' || return
    [[ -e .git ]] || return 0
    local left_out
    left_out=$(git ls-files | grep -vE '^\.ci/|(^|/)\.git' |
        grep -vxFf <(tar -tzf "$work"/dist/oddrank-*.tar.gz | cut -d/ -f2-))
    [[ -z $left_out ]] || ! printf 'Missing from make dist:\n%s\n' "$left_out"
}

# What only computes takes the time in which the MPI tests wait.
give_way() {
    renice -n 7 -p "$BASHPID" >/dev/null || true
}

# The tests of these areas depend on the MPI most.
mpi_areas=(recorder run values)

# suites BUILD AREA...
suites() {
    # The areas borrow each other's programs.
    step "programs-$1" make -C "$work/$1" -j"$jobs" check TEST_LOGS= || return
    local area
    for area in "${@:2}"; do
        suite "$1/tests/$area"
    done
}

check_mpich() {
    step installcheck-mpich make -C "$work/mpich" installcheck
    local area
    for area in "${mpi_areas[@]}"; do
        suite "mpich/tests/$area"
    done
}

check_sanitized() {
    step build-sanitized strict_build sanitized MPICC=mpicc.openmpi --enable-sanitizers \
        --disable-exact CFLAGS='-O1 -g' || return
    suites sanitized io compare cstg report diagnosis export merge fuzz
}

check_sources() {
    step lint env BUILD_DIR="$work/openmpi" tests/lint.sh
    step layers tests/layers.sh
    step lint-page tests/lint-page.sh
    step mypy mypy --strict --ignore-missing-imports --allow-subclassing-any \
        --cache-dir "$work/mypy" tools/site/package.py bench/python
    step distcheck check_distribution
    step recorder-alone check_recorder_alone
}

# MPICH comes last, beside Open MPI's tests of hangs, which mostly wait.
check_beside() {
    give_way
    step build-mpich strict_build mpich MPICC=mpicc.mpich &
    local mpich_build=$!
    check_sanitized
    check_sources
    if wait "$mpich_build"; then check_mpich; elif (($? != 1)); then tally 0 1 0; fi
}

run_tests() {
    # Each MPI goes by its full name, whichever of them the system calls mpicc.
    step build-openmpi strict_build openmpi MPICC=mpicc.openmpi || return
    check_beside &
    local beside=$!
    suite openmpi
    step demo check_demo
    wait "$beside" || (($? == 1)) || tally 0 1 0
}

# fetch NAME PACKAGE...: installs from conda-forge in $work/conda-NAME.
fetch() {
    step "conda-$1" micromamba create -y -p "$work/conda-$1" -c conda-forge "${@:2}" || return
    # mpicc would find it before the C library's.
    rm -f "$work/conda-$1/include/iconv.h"
}

# With the newest Graphviz, libunwind and elfutils too, as Spack would choose them.
check_open_mpi_5() (
    local conda=$work/conda-openmpi5
    fetch openmpi5 openmpi=5 graphviz libunwind glib elfutils jansson zstd || return
    export OMPI_CC=gcc OMPI_CXX=g++ OMPI_FC=gfortran
    step build-openmpi5 strict_build openmpi5 --disable-exact MPICC="$conda/bin/mpicc" \
        PKG_CONFIG_PATH="$conda/lib/pkgconfig" LDFLAGS="-Wl,-rpath,$conda/lib" &&
        suites openmpi5 "${mpi_areas[@]}" harmless io cstg report export sample merge
)

# check_mpich_kin NAME HEADERS [FORTRAN]: conda-NAME's library and launcher, conda-HEADERS' mpicc.
check_mpich_kin() (
    local conda=$work/conda-$1
    local flags="-L$conda/lib -Wl,-rpath,$conda/lib"
    export MPICH_CC="gcc $flags" MPICH_CXX="g++ $flags" MPICH_FC="${3:-gfortran} $flags"
    step "build-$1" strict_build "$1" --disable-exact MPICC="$work/conda-$2/bin/mpicc" \
        MPIEXEC="$conda/bin/mpiexec" && suites "$1" "${mpi_areas[@]}" harmless
)

# Its runtime has no headers, but it shares MPICH's binary interface.
check_intel_mpi() {
    fetch intel impi_rt || return
    I_MPI_ROOT=$work/conda-intel I_MPI_FABRICS=shm check_mpich_kin intel mpich5
}

check_conda_mpich_kin() {
    # Debian's gfortran cannot read its modules.
    fetch mpich5 mpich=5 && fetch fortran gfortran &&
        check_mpich_kin mpich5 mpich5 "$work/conda-fortran/bin/gfortran"
    check_intel_mpi
    fetch mvapich mvapich && check_mpich_kin mvapich mvapich
}

# Each is given the machine's Open MPI, for which the recorder was built.
check_conda_python() {
    fetch "python$1" "python=$1" mpi4py numpy openmpi=4.1 &&
        step "unmix-python$1" micromamba remove -y --force -p "$work/conda-python$1" openmpi &&
        step "python$1" env BUILD_DIR="$work/openmpi" TEST_PYTHON="$work/conda-python$1/bin/python" \
            bats --tap tests/python
}

check_pythons() {
    local version
    for version in 3.9 3.10 3.11 3.12 3.13 3.14; do
        check_conda_python "$version"
    done
    fetch python3.15 python=3.15 &&
        step python3.15 env BUILD_DIR="$work/openmpi" TEST_PYTHON="$work/conda-python3.15/bin/python" \
            bats --tap tests/python
}

check_debians_mpis() {
    step build-mpich strict_build mpich --disable-exact MPICC=mpicc.mpich &&
        suites mpich harmless sample merge storage
    step build-openmpi strict_build openmpi MPICC=mpicc.openmpi || return
    step petsc env BUILD_DIR="$work/openmpi" bats --tap tests/ports/petsc.bats
    step torch_verdicts env BUILD_DIR="$work/openmpi" bats --tap tests/ports/torch_verdicts.bats
    step cpython env BUILD_DIR="$work/openmpi" tests/ports/cpython.sh "$work/cpython"
    step python-packages env BUILD_DIR="$work/openmpi" bats --tap tests/ports/{h5py,torch,torch_verdicts}.bats
    check_pythons
    step slurm make -C "$work/openmpi/tests/site" check-slurm
    step ordinary-user env BUILD_DIR="$work/openmpi" tests/ordinary-user.sh
}

check_open_mpi_5_and_aarch64() {
    check_open_mpi_5
    step aarch64 tests/aarch64.sh "$work/aarch64"
}

# Side by side, since these tests mostly wait.
run_ports() {
    local part parts=()
    for part in check_conda_mpich_kin check_debians_mpis check_open_mpi_5_and_aarch64; do
        "$part" &
        parts+=($!)
    done
    for part in "${parts[@]}"; do
        wait "$part" || (($? == 1)) || tally 0 1 0
    done
}

# summed_up FUNCTION
summed_up() {
    # The builds differ only in the few files that include mpi.h.
    export CCACHE_DIR=$work/ccache CCACHE_NOHASHDIR=1
    # libtool starts a shell for each file, and dash starts sooner than bash.
    export CONFIG_SHELL=/bin/sh
    { step autogen ./autogen.sh && "$1"; } || true
    awk '{ passed += $1; failed += $2; skipped += $3 }
        END { print passed, "passed,", failed, "failed,", skipped, "skipped"; exit failed > 0 }' "$work/tally"
}

check_test() {
    set_up build-test "${test_packages[@]}"
    summed_up run_tests
}

check_ports() {
    set_up build-ports "${test_packages[@]}" "${port_packages[@]}"
    summed_up run_ports
}
