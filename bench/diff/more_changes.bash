# shellcheck shell=bash
# More such runs and changes. A model chose them and their right answers without seeing the rules.
# shellcheck disable=SC2034,SC2154

# As in changes.bash.
changes+=(
    pitz-nonorthogonal 'turns:(simpleFoam|Foam::(fvMatrix|GAMGSolver::solve))' 'GAMGSolver::'
    pitz-smoother 'Foam::(smoothSolver::solve|GaussSeidelSmoother::)' 'smoothSolver::|GaussSeidelSmoother::'
    pitz-transport 'turns:Foam::(smoothSolver::solve|symGaussSeidelSmoother::)' 'smoothSolver::'
    pitz-sweeps 'Foam::(GaussSeidelSmoother::|GAMGSolver::Vcycle)' 'GaussSeidelSmoother::'
    dam-subcycles 'turns:interFoam' 'MULES::|smoothSolver::|fvMatrix'
    dam-limiter 'MULES::(limit|correct)' 'MULES::'
    dam-courant 'turns:interFoam' 'PCG::'
    copper-skin 'LAMMPS_NS::PairEAM::compute' 'PairEAM::compute'
    copper-defects 'ComputeCentroAtom|ComputeReduce' 'ComputeCentroAtom'
    copper-potential 'LAMMPS_NS::PairADP::' 'PairADP::'
    relax-tolerance 'turns:LAMMPS_NS::(MinCG::iterate|Min::run)' 'MinCG::iterate'
    protein-ewald 'LAMMPS_NS::Ewald::' 'Ewald::'
    water-search 'constructPairlist|nbnxn_make_pairlist|dd_partition_system' 'constructPairlist|nbnxn_make_pairlist'
    water-order 'gmx_pme_do|spread_on_grid|gather_f_bsplines' 'gmx_pme_do'
    water-dispersion 'gmx_pme_do|dispatchNonbondedKernel|nbnx[mn]_kernel' 'gmx_pme_do|nbnx[mn]_kernel'
    water-timestep 'turns:gmx::LegacySimulator::do_md' 'do_md'
    silicon-diagonalization 'turns:' ''
    silicon-symmetry 'turns:' ''
    molecule-steps 'turns:' ''
    molecule-guess 'turns:' ''
)

decompose_in_two() {
    printf '%s\n' 'FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }' \
        'numberOfSubdomains 2; method simple; coeffs { n (2 1 1); }' >system/decomposeParDict
    decomposePar -force &>>prepared
}

change_pitz() {
    export WM_PROJECT_DIR=/usr/share/openfoam
    cp -r "${FOAM_CAVITY%/*/*/*}"/simpleFoam/pitzDaily/* .
    sed -i 's/^endTime.*/endTime 240;/; /includeFunc/d' system/controlDict
    sed -i '/residualControl/,/}/d' system/fvSolution
    case $1 in
    nonorthogonal) sed -i 's/nNonOrthogonalCorrectors 0/nNonOrthogonalCorrectors 4/' system/fvSolution ;;
    smoother) sed -i 's/solver *GAMG/solver smoothSolver; maxIter 250/' system/fvSolution ;;
    transport) sed -i '/symGaussSeidel/,/}/{s/1e-05/1e-9/; s/relTol.*/relTol 0;/}' system/fvSolution ;;
    sweeps) sed -i 's/solver *GAMG/&; nFinestSweeps 60/' system/fvSolution ;;
    esac
    blockMesh &>prepared
    decompose_in_two
    command=(simpleFoam -parallel)
}

change_dam() {
    export WM_PROJECT_DIR=/usr/share/openfoam
    cp -r "${FOAM_CAVITY%/*/*/*/*}"/multiphase/interFoam/laminar/damBreak/damBreak/* .
    sed -i 's/^endTime.*/endTime 1;/; s/^writeInterval.*/writeInterval 1;/; /sinclude/d' system/controlDict
    case $1 in
    subcycles) sed -i 's/nAlphaSubCycles 1/nAlphaSubCycles 8/' system/fvSolution ;;
    limiter) sed -i 's/nLimiterIter *5/nLimiterIter 200/' system/fvSolution ;;
    courant) sed -i 's/^\(maxCo\|maxAlphaCo\) .*/\1 0.35;/' system/controlDict ;;
    esac
    blockMesh &>prepared
    setFields &>>prepared
    decompose_in_two
    command=(interFoam -parallel)
}

copper_crystal() {
    printf '%s\n' 'units metal' 'lattice fcc 3.615' 'region box block 0 8 0 8 0 8' 'create_box 1 box' \
        'create_atoms 1 box' 'pair_style eam/alloy' \
        'pair_coeff * * /usr/share/lammps/potentials/Cu_mishin1.eam.alloy Cu'
}

change_copper() {
    local potentials=/usr/share/lammps/potentials
    {
        copper_crystal
        printf '%s\n' 'velocity all create 600 1' 'neighbor 1.0 bin' 'fix 1 all nve' 'thermo 100'
        case $1 in
        skin) echo 'neighbor 6.0 bin' ;;
        defects) printf '%s\n' 'compute c all centro/atom fcc' 'compute m all reduce max c_c' \
            'thermo_style custom step temp c_m' 'thermo 1' ;;
        potential) printf '%s\n' 'pair_style adp' "pair_coeff * * $potentials/AlCu.adp Cu" ;;
        esac
        echo 'run 2500'
    } >in.copper
    command=(lmp -in in.copper -log none)
}

change_relax() {
    local force=1e-2
    [[ $1 != tolerance ]] || force=1e-6
    {
        copper_crystal | sed 's/0 8 0 8 0 8/0 22 0 22 0 22/'
        printf '%s\n' 'region void sphere 11 11 11 3' 'delete_atoms region void' \
            'displace_atoms all random 0.02 0.02 0.02 1' "minimize 0 $force 1000 10000"
    } >in.relax
    command=(lmp -in in.relax -log none)
}

change_protein() {
    cp "${MELT%/*/*}"/peptide/{data,in}.peptide .
    [[ $1 != ewald ]] || sed -i 's/pppm.*/ewald 1e-6/' in.peptide
    command=(lmp -in in.peptide -log none)
}

change_water() {
    prepare_gromacs
    sed -i 's/^nsteps.*/nsteps = 1200/; s/^nstcalcenergy.*/nstcalcenergy = 100/' grompp.mdp
    case $1 in
    search) echo 'nstlist = 1' >>grompp.mdp ;;
    order) echo 'pme-order = 8' >>grompp.mdp ;;
    dispersion) printf '%s\n' 'vdwtype = PME' 'lj-pme-comb-rule = Lorentz-Berthelot' >>grompp.mdp ;;
    timestep) sed -i 's/^nsteps.*/nsteps = 3000/; s/^dt.*/dt = 0.0004/' grompp.mdp ;;
    esac
    gmx -quiet -nobackup grompp -maxwarn 1 &>>prepared
}

change_silicon() {
    prepare_espresso 2
    sed -i 's/ecutwfc=12/ecutwfc=120, nbnd=8/; s/^2 2 2/4 4 4/; s/1d-4/1d-8/' si.in
    case $1 in
    diagonalization) sed -i "s/conv_thr/diagonalization='cg', diago_full_acc=.true., diago_thr_init=1d-12, &/" si.in ;;
    symmetry) sed -i 's/nbnd=8/&, nosym=.true./' si.in ;;
    esac
}

change_molecule() {
    local steps=12
    [[ $1 != steps ]] || steps=36
    prepare_cp2k
    sed -i 's/ENERGY_FORCE/MD/; s/CUTOFF 60/CUTOFF 700/; s/EPS_SCF 1e-2/EPS_SCF 1e-4/' water.inp
    printf '%s\n' '&MOTION' '&MD' "STEPS $steps" 'TIMESTEP 0.1' '&END' '&END' >>water.inp
    [[ $1 != guess ]] || sed -i 's/^  &DFT/&\n\&QS\nEXTRAPOLATION USE_GUESS\n\&END/' water.inp
}
