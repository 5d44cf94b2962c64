# shellcheck shell=bash
# The campaign's programs, made to take steps for LENGTH seconds, whatever their pace.
# A setup is PROGRAM-RANKS-VARIANT.
# shellcheck disable=SC2034,SC2154
# shellcheck source-path=SCRIPTDIR source=../campaign/programs.bash
source "$SOURCE_DIR/bench/campaign/programs.bash"

LENGTH=${LENGTH:-5}
need_lammps
need_program gmx_mpi gromacs
need_program icoFoam openfoam
if [[ ! -d $FOAM_CAVITY ]]; then
    echo "skipped: install openfoam-examples"
    exit 0
fi
export WM_PROJECT_DIR=/usr/share/openfoam

# lammps_for SECONDS COMMAND
lammps_for() {
    printf '%s\n' "timer timeout $1 every 10" "$2" 'timer timeout off'
}

# Each of these takes RANKS and VARIANT, and otherwise is like prepare_lammps.
lengthen_lammps() {
    local run='run 100000000' first=$((LENGTH / 2))
    local rest=$((LENGTH - first))
    sed '/^run\s/d' "$MELT" >in.melt
    case $2 in
    late) echo "shell sleep $first" && lammps_for $rest "$run" ;;
    dumps)
        printf '%s\n' 'dump all all atom 300 dump.melt' 'restart 1000 a.restart b.restart'
        lammps_for "$LENGTH" "$run"
        ;;
    minimize)
        printf '%s\n' 'displace_atoms all random 0.3 0.3 0.3 1' 'min_style sd'
        lammps_for $first 'minimize 0 0 100000000 100000000'
        lammps_for $rest "$run"
        ;;
    barostat)
        lammps_for $first "$run"
        printf '%s\n' 'unfix 1' 'fix 1 all npt temp 1.6 1.6 0.5 iso 6 6 5'
        lammps_for $rest "$run"
        ;;
    cutoff)
        lammps_for $first "$run"
        echo 'pair_coeff 1 1 1.0 1.0 3.2'
        lammps_for $rest "$run"
        ;;
    *) lammps_for "$LENGTH" "$run" ;;
    esac >>in.melt
    command=(lmp -in in.melt -log none)
}

lengthen_gromacs() {
    prepare_gromacs
    sed -i 's/^nsteps.*/nsteps = -1/; s/^nstcalcenergy.*/nstcalcenergy = 20/' grompp.mdp
    command+=(-maxh "$(calculate "$LENGTH / 3600" 7)")
    case $2 in
    dumps)
        printf '%s\n' 'nstxout = 200' 'nstxout-compressed = 100' >>grompp.mdp
        command+=(-cpt 0.02)
        ;;
    balancing) command=("${command[@]/#no/yes}") ;;
    esac
    gmx -quiet -nobackup grompp &>>prepared
}

# The lid's speed swings, or the flow would settle and the solver have ever less to do.
lengthen_openfoam() {
    local interval=100000000 lid='type uniformFixedValue; uniformValue sine; uniformValueCoeffs'
    lid+=' { frequency 400; amplitude 0.5; scale (1 0 0); level (1 0 0); }'
    prepare_openfoam "$1"
    [[ $2 != dumps ]] || interval=250
    [[ $2 == settling ]] || sed -i "s/type *fixedValue;/$lid/" 0/U
    sed -i 's/(20 20 1)/(40 40 1)/' system/blockMeshDict
    sed -i "s/^endTime.*/endTime 1e6;/; s/^deltaT.*/deltaT 0.0001;/
        s/^writeInterval.*/writeInterval $interval;/; s/^writeCompression.*/writeCompression on;/" \
        system/controlDict
    echo 'functions { stop { type abort; libs ("libutilityFunctionObjects.so");' \
        'file "<case>/stop"; action noWriteNow; } }' >>system/controlDict
    blockMesh &>>prepared
    decomposePar -force &>>prepared
}

# icoFoam has no limit of wall time, but ends when a file appears.
stop_openfoam() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        ! grep -qs '^Time = \|FOAM FATAL' output || break
        sleep 0.05
    done
    sleep "$LENGTH"
    touch stop
}

# compete FROM FOR: takes a core for a part of the run.
compete() {
    sleep "$(calculate "$LENGTH * $1")"
    timeout "$(calculate "$LENGTH * $2")" sh -c 'while :; do :; done' || true
}

# run_setup FOLDER SETUP VARIABLE=VALUE...: leaves out/, output and status in FOLDER.
run_setup() (
    local program ranks variant input=$scratch/inputs/$2-$LENGTH status=0
    IFS=- read -r program ranks variant <<<"$2"
    if [[ ! -d $input ]]; then
        mkdir -p "$input"
        cd "$input" || exit
        "lengthen_$program" "$ranks" "$variant"
        printf '%s\n' "${command[@]}" >words
    fi
    rm -rf "$1/out" "$1/injector.log" "$scratch/run"
    mkdir -p "$1"
    cp -r "$input" "$scratch/run"
    cd "$scratch/run" || exit
    mapfile -t command <words
    [[ $program != openfoam ]] || stop_openfoam &
    [[ $variant != busy ]] || compete 0.5 0.55 &
    [[ $variant != disturbed ]] || compete 0.3 0.4 &
    bare "$ranks" ODDRANK_DIR="$1/out" "${@:3}" "${command[@]}" &>output || status=$?
    wait
    tail -n 100 output >"$1/output"
    echo $status >"$1/status"
)
