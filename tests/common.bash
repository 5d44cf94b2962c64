# shellcheck shell=bash
# Loaded by every .bats file. To run one by hand: BUILD_DIR=$PWD/build bats tests/AREA/FILE.bats
bats_require_minimum_version 1.5.0
# shellcheck source=/dev/null
source "${BUILD_DIR:?set it to the build folder}/tests/environment.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# compile SOURCE [FLAG...]: builds programs/SOURCE, beside the test, as $BATS_FILE_TMPDIR/NAME.
compile() {
    local source=$1 compiler=$MPICC
    shift
    case $source in
    *.cpp) compiler=$MPICXX ;;
    *.f90) compiler=$MPIFC ;;
    esac
    (cd "$BATS_FILE_TMPDIR" &&
        "$compiler" -g -O1 -D_GNU_SOURCE -o "${source%.*}" "$BATS_TEST_DIRNAME/programs/$source" "$@")
}

# launch RANKS COMMAND...: an MPI job with a time limit.
launch() {
    timeout --kill-after=5 "${TIME_LIMIT:-60}" "$MPIEXEC" -n "$@" </dev/null 3>&-
}

# record FOLDER RANKS COMMAND...: the same under the recorder.
record() {
    launch "$2" env LD_PRELOAD="$RECORDER" ODDRANK_DIR="$1" "${@:3}"
}

# need_built_for_this_mpi FILE NAME
need_built_for_this_mpi() {
    [[ -e $1 ]] || skip "$2 is not installed"
    links_this_mpi "$1" || skip "$2 is built for another MPI"
}

# need_fortran STATEMENT: a compiler reads only the modules that its own version wrote.
need_fortran() {
    [[ $MPIFC ]] || skip "no MPI Fortran compiler"
    printf '%s\nend\n' "$1" >"$BATS_TEST_TMPDIR/probe.f90"
    "$MPIFC" -fsyntax-only "$BATS_TEST_TMPDIR/probe.f90" || skip "$MPIFC cannot compile \"$1\""
}

need_mpi4py() {
    need_built_for_this_mpi "$(echo /usr/lib/python3/dist-packages/mpi4py/MPI.*.so)" mpi4py
}
