# shellcheck shell=bash
# The inputs of run.sh that campaign/programs.bash lacks. Each function is like prepare_lammps, and
# may set `changed` to a command whose run differs.
# shellcheck disable=SC2034,SC2154
# shellcheck source-path=SCRIPTDIR source=../campaign/programs.bash
source "$SOURCE_DIR/bench/campaign/programs.bash"

prepare_shape() {
    [[ -x ../shapes ]] || "$MPICXX" -std=c++17 -g -DOMPI_SKIP_MPICXX -o ../shapes "$here/shapes.cpp"
    command=(../shapes "$1" "$2" 1) changed=(../shapes "$1" $(($2 + $2 / 50)) 30)
}

prepare_deep() {
    prepare_shape deep 1000
}

prepare_paths() {
    prepare_shape wide "${PATHS:-150000}"
}

prepare_debug() {
    local copies each
    "$MPICXX" -std=c++17 -g -O1 -DOMPI_SKIP_MPICXX -c "$here/unit.cpp"
    # The linker keeps only one copy of the strings.
    each=$(size -A unit.o | awk '/^\.debug_/ && !/str/ { sum += $2 } END { print sum }')
    mapfile -t copies < <(yes unit.o | head -n $((${DEBUG_MB:-1000} * 1000000 / each + 1)))
    "$MPICXX" -fuse-ld=gold -o program "${copies[@]}"
    command=(./program)
}

# It records by itself.
prepare_exact() {
    prepare_lammps
    local run
    for run in good bad; do
        bare 2 oddrank exact -o out -a functions,footprint "${command[@]}" &>log || ! cat log >&2
        mv out/job-* $run
    done
}
