# shellcheck shell=bash
# The five applications, as Debian builds them.
# shellcheck disable=SC2154
# shellcheck source-path=SCRIPTDIR source=../campaign/programs.bash
source "$SOURCE_DIR/bench/campaign/programs.bash"

need_lammps
need_program pw.x quantum-espresso
need_program gmx_mpi gromacs
need_program icoFoam openfoam
need_program cp2k.popt cp2k
if [[ ! -d $FOAM_CAVITY ]]; then
    echo "skipped: install openfoam-examples"
    exit 0
fi

# record_fresh FOLDER RANKS PREPARATION ARGUMENT [VARIABLE=VALUE...]: leaves the records and the
# output in FOLDER, unless they are there. Every run starts from the same files at the same place.
record_fresh() (
    [[ ! -f $1/output ]] || exit 0
    rm -rf "$1" "$scratch/run"
    mkdir -p "$1" "$scratch/run"
    cd "$scratch/run" || exit
    "$3" "$4"
    bare "$2" LD_PRELOAD="$RECORDER" ODDRANK_DIR="$1" "${@:5}" "${command[@]}" &>output ||
        ! tail output >&2
    mv output "$1"
)
