#!/usr/bin/env bash
# Runs clang-format, clang-tidy and shellcheck.
#
#     BUILD_DIR=build tests/lint.sh [FILE|FOLDER...]
#
# Without arguments it checks all code. clang-tidy takes its flags and the generated headers from
# BUILD_DIR, where make must have run.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$top/build}
(($#)) || set -- "$top"/{.ci,autogen.sh,quickstart,bench,examples,graphs,plugin,pmpi,tests,tools}

code=() units=() scripts=()
files=$(find "$@" -type f -not -path '*/.libs/*' | sort)
while IFS= read -r file; do
    case $file in
    *.c | *.cpp) code+=("$file") units+=("$(realpath "$file")") ;;
    *.h) code+=("$file") ;;
    *.sh | *.bash | *.bash.in | *.bats) scripts+=("$file") ;;
    *) if grep -qIE '^#!.*[/ ](ba)?sh$' <(head -n 1 "$file"); then scripts+=("$file"); fi ;;
    esac
done <<<"$files"

# configured VARIABLE...: their values in the build's Makefile.
configured() {
    local IFS='|'
    sed -nE "s/^($*) = //p" "$build/Makefile"
}

# tidy FILE: prints its findings in one piece, since several of these run at once.
tidy() {
    local flags folder findings
    folder=$(dirname "${1#"$top/"}")
    read -r -d '' -a flags <<<"$library_flags"
    if [[ $1 == *.cpp ]]; then flags+=(-std=c++17); else flags+=(-std=c11); fi
    findings=$(clang-tidy --quiet "$1" -- "${flags[@]}" -D_GNU_SOURCE -DOMPI_SKIP_MPICXX \
        -I"$top" -I"$build" -I"$build/$folder" -I"$top/plugin" -I"$top/plugin/classic" 2>&1) && return
    echo "$findings"
    return 1
}

tidy_all() {
    if [[ ! -f $build/config.h ]]; then
        echo "lint.sh: $build: not a configured build; set BUILD_DIR" >&2
        return 1
    fi
    library_flags=$(configured 'MPI_CPPFLAGS' '(OFFLINE|UNWIND|CMOCKA|VALGRIND)_CFLAGS')
    library_flags+=" $(pkg-config --cflags hdf5-openmpi python3)" # for a benchmark and a test
    export top build library_flags
    export -f tidy
    # shellcheck disable=SC2016 # The inner shell expands it.
    printf '%s\0' "${units[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy "$1"' tidy
}

# Versions of clang-format disagree, so only one of them decides.
format_all() {
    if command -v clang-format-14 >/dev/null; then
        clang-format-14 --dry-run --Werror "${code[@]}"
    else
        echo "SKIP: formatting: without clang-format-14, differences are only shown"
        clang-format --dry-run "${code[@]}"
    fi
}

failures=()
((${#code[@]} == 0)) || format_all || failures+=(clang-format)
# SC2153 takes the variables that configure sets for misspellings of each other.
((${#scripts[@]} == 0)) || shellcheck --exclude=SC2153 "${scripts[@]}" || failures+=(shellcheck)
((${#units[@]} == 0)) || tidy_all || failures+=(clang-tidy)

if ((${#failures[@]})); then
    echo "lint.sh: failed: ${failures[*]}" >&2
    exit 1
fi
echo "lint.sh: ${#code[@]} C and C++ files and ${#scripts[@]} scripts passed"
