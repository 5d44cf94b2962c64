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
        "$compiler" -g -O1 -D_GNU_SOURCE -o "${source%.*}" "$BATS_TEST_DIRNAME/programs/$source" "$@" \
            ${DOZE:+"$DOZE"})
}

# let_ranks_doze: in programs that are linked with $DOZE, as `compile` then does, a rank sleeps while it waits in MPI.
# Otherwise it keeps a small machine's cores from those that work.
let_ranks_doze() {
    local library=$BATS_FILE_TMPDIR/libdoze.so
    cc -O2 -D_GNU_SOURCE -DLONGEST_NS=300000 -shared -fPIC -o "$library" "$SOURCE_DIR/bench/campaign/doze.c" -ldl
    export DOZE=-Wl,--no-as-needed,$library OMPI_MCA_mpi_yield_when_idle=1
}

# launch RANKS COMMAND...: an MPI job with a time limit.
launch() {
    timeout --kill-after=5 "${TIME_LIMIT:-60}" "$MPIEXEC" -n "$@" </dev/null 3>&-
}

# record FOLDER RANKS COMMAND...: the same under the recorder.
record() {
    launch "$2" env LD_PRELOAD="$RECORDER" ODDRANK_DIR="$1" "${@:3}"
}

# fabricate KIND [RANKS [FOLDER]]: report/fabricate.c has the kinds. The folder is KIND by default.
fabricate() {
    "$BUILD_DIR/tests/report/fabricate" "$1" "${2:-8}" "${3:-$1}"
}

# fail TEXT...: `CHECK || fail WHY` ends a test, which `CHECK || ! echo WHY` does only on its last line.
fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# holds FILTER [FILE]: the file, or else `out`, is one JSON value, and the jq filter gives only true.
# `jq -e` would pass on an empty file, and looks only at the last result.
holds() {
    local json
    json=$(cat "${2:-out}") || return
    [[ $(jq -s "length == 1 and ([.[0] | ($1)] | unique == [true])" <<<"$json") == true ]] ||
        fail "not true: $1" "of: ${json:0:6000}"
}

# says_in FILE TEXT...: it has each, wherever its lines were broken.
says_in() {
    local text flowing
    flowing=$(tr -s ' \n' ' ' <"$1") || return
    for text in "${@:2}"; do
        [[ $text && $flowing == *"$text"* ]] || fail "missing: $text" "in: ${flowing:0:6000}" || return
    done
}

# says TEXT...: the same for what the last `run` printed.
says() {
    # shellcheck disable=SC2154 # `run` sets it.
    says_in <(printf '%s\n' "$output") "$@"
}

# lacks PATTERN FILE: the file has text, and no line of it matches.
lacks() {
    local status=0
    [[ -s $2 ]] || fail "$2 is missing or empty" || return
    LC_ALL=C grep -E -e "$1" "$2" || status=$?
    ((status == 1))
}

# equal ACTUAL EXPECTED
equal() {
    diff -u --label expected --label actual <(echo "$2") <(echo "$1") >&2
}

# lines_are TEXT LINE...
lines_are() {
    equal "$1" "$(printf '%s\n' "${@:2}")"
}

# within VALUE LEAST MOST: of whole numbers.
within() {
    [[ $1 =~ ^[0-9]+$ ]] && (($1 >= $2 && $1 <= $3)) && return
    fail "\"$1\" is not from $2 to $3"
}

# eventually COMMAND...: it succeeds within 30 s.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { "$@"; return; }
        sleep 0.1
    done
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
