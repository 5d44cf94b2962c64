# shellcheck shell=bash
# Runs of some seconds on two ranks, and changes of their input that slow them down.
# shellcheck disable=SC2034,SC2154
# shellcheck source-path=SCRIPTDIR source=programs.bash
source "$SOURCE_DIR/bench/diff/programs.bash"

# PROGRAM-CHANGE, and regular expressions for the right first cause and for a box on the boldest path.
# The first is matched against "waiting:RANKS CAUSE:FUNCTION>CALLEE". Debian's pw.x and cp2k have no
# names, so there only the kind of cause or its library can be checked.
changes=(
    openfoam-preconditioner 'turns:.*PCG::scalarSolve' 'PCG::'
    openfoam-tolerance 'turns:.*PCG::scalarSolve' 'PCG::'
    openfoam-output ':Foam::(Time|regIOobject)::write' 'writeObject'
    openfoam-solver ':Foam::GAMGSolver::' 'GAMGSolver::'
    openfoam-correctors 'turns:icoFoam' 'PCG::'
    openfoam-decomposition '^waiting:0 ' 'MPI_'
    lammps-cutoff ':LAMMPS_NS::PairLJCut::compute' 'PairLJCut::compute'
    lammps-neighbours ':LAMMPS_NS::(Neighbor::build|NPair)' 'Neighbor::build'
    lammps-output ':LAMMPS_NS::(Output::write|Dump)' 'Output::write'
    lammps-decomposition '^waiting:0 ' 'MPI_'
    lammps-steps 'turns:LAMMPS_NS::Verlet::run' 'Verlet::run'
    lammps-analysis 'ComputeRDF|FixAveTime' 'ComputeRDF'
    peptide-tolerance ':LAMMPS_NS::(PPPM|FFT3d)|:fft_3d' 'PPPM::'
    gromacs-mesh 'gmx_pme_do|3dfft|fft5d|fftw' 'gmx_pme_do'
    gromacs-cutoff 'dispatchNonbondedKernel|nbnxm_kernel' 'nbnxm_kernel'
    gromacs-output 'trajectory|xtc|xdr3dfcoord' 'trajectory'
    gromacs-decomposition '^waiting:0 ' 'MPI_'
    espresso-tolerance 'turns:' ''
    espresso-points 'turns:' ''
    cp2k-tolerance 'turns:' ''
    cp2k-output 'gfortran' 'gfortran'
)

# Each of these takes the name of a change, or "none", and otherwise is like prepare_lammps.
change_openfoam() {
    prepare_openfoam 2
    sed -i 's/(20 20 1)/(100 100 1)/' system/blockMeshDict
    sed -i 's/^deltaT.*/deltaT 0.0005;/; s/^endTime.*/endTime 0.06;/; s/^writeInterval.*/writeInterval 1000;/' \
        system/controlDict
    case $1 in
    preconditioner) sed -i 's/preconditioner *DIC/preconditioner diagonal/' system/fvSolution ;;
    tolerance) sed -i 's/1e-06/1e-13/; s/relTol *0.05/relTol 0/' system/fvSolution ;;
    output) sed -i 's/^writeInterval.*/writeInterval 1;/; s/^writeCompression.*/writeCompression on;/
        s/^writePrecision.*/writePrecision 16;/' system/controlDict ;;
    solver) sed -i 's/solver *PCG/solver GAMG; smoother DICGaussSeidel; nPreSweeps 8; nPostSweeps 12/' system/fvSolution ;;
    correctors) sed -i 's/nCorrectors *2/nCorrectors 12/' system/fvSolution ;;
    decomposition)
        sed -i 's/method simple;.*/method manual; coeffs { dataFile cells; }/' system/decomposeParDict
        awk 'BEGIN { print "FoamFile { version 2.0; format ascii; class labelList; object cells; } 10000 ("
            for (cell = 0; cell < 10000; cell++) print (cell >= 9000); print ")" }' >constant/cells
        ;;
    esac
    blockMesh &>>prepared
    decomposePar -force &>>prepared
}

change_lammps() {
    local steps=2500
    sed '/^run\s/d' "$MELT" >in.melt
    case $1 in
    cutoff) echo 'pair_coeff 1 1 1.0 1.0 3.6' ;;
    neighbours) echo 'neigh_modify every 1 delay 0 check no' ;;
    output) echo 'dump all all atom 3 dump.melt' ;;
    decomposition) echo 'balance 0.9 x uniform y uniform z 0.9' ;;
    steps) steps=6000 ;;
    analysis) printf '%s\n' 'compute g all rdf 200' 'fix g all ave/time 2 5 10 c_g[*] mode vector' ;;
    esac >>in.melt
    echo "run $steps" >>in.melt
    command=(lmp -in in.melt -log none)
}

change_peptide() {
    cp "${MELT%/*/*}"/peptide/{data,in}.peptide .
    [[ $1 != tolerance ]] || sed -i 's/pppm.*/pppm 2e-7/' in.peptide
    command=(lmp -in in.peptide -log none)
}

change_gromacs() {
    prepare_gromacs
    sed -i 's/^nsteps.*/nsteps = 1500/; s/^nstcalcenergy.*/nstcalcenergy = 50/' grompp.mdp
    case $1 in
    mesh) sed -i 's/^fourierspacing.*/fourierspacing = 0.06/' grompp.mdp ;;
    cutoff) sed -i 's/^\(rcoulomb\|rvdw\).*/\1 = 1.4/' grompp.mdp ;;
    output) printf '%s\n' 'nstxout-compressed = 1' 'nstxout = 1' 'nstvout = 1' >>grompp.mdp ;;
    decomposition) command+=(-npme 1) ;;
    esac
    gmx -quiet -nobackup grompp &>>prepared
}

change_espresso() {
    prepare_espresso 2
    sed -i 's/ecutwfc=12/ecutwfc=60/; s/^2 2 2/6 6 6/' si.in
    case $1 in
    tolerance) sed -i 's/conv_thr=1d-4/conv_thr=1d-14, mixing_beta=0.3/' si.in ;;
    points) sed -i 's/^6 6 6/9 9 9/' si.in ;;
    esac
}

change_cp2k() {
    prepare_cp2k
    sed -i 's/CUTOFF 60/CUTOFF 600/; s/ABC 5 5 5/ABC 9 9 9/' water.inp
    case $1 in
    tolerance) sed -i 's/EPS_SCF 1e-2/EPS_SCF 1e-8\nEPS_DIIS 1e-9/' water.inp ;;
    output) sed -i 's/^  &DFT/&\n\&PRINT\n\&MO_CUBES\nNHOMO 4\nSTRIDE 1\n\&END\n\&END/' water.inp ;;
    esac
}
