# shellcheck shell=bash
# These tests run on Debian's Python, or on the one that TEST_PYTHON names.
PYTHON=${TEST_PYTHON:-/usr/bin/python3}
# shellcheck disable=SC2034 # The tests use it.
PROGRAMS=$SOURCE_DIR/tests/python/programs
export PYTHONDONTWRITEBYTECODE=1

# python_minor: 11 for 3.11.
python_minor() {
    "$PYTHON" -c 'import sys; print(sys.version_info.minor)'
}

# need_python_mpi: $PYTHON has an mpi4py that runs on this MPI.
need_python_mpi() {
    if [[ ${TEST_PYTHON:-} ]]; then
        "$PYTHON" -c 'import mpi4py' || skip "$PYTHON has no mpi4py"
    else
        need_mpi4py
    fi
}

# marked PROGRAM WORD: PROGRAM:LINE, for the line that ends in the comment WORD.
marked() {
    echo "$1:$(grep -n "  # $2\$" "$PROGRAMS/$1" | cut -d: -f1)"
}
