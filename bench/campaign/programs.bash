# shellcheck shell=bash
# The programs of the campaign. Each function writes a small input for RANKS ranks into the current
# folder, and sets `command`.
# shellcheck disable=SC2034,SC2154

# grid_rows RANKS: of the squarest grid.
grid_rows() {
    local rows
    for ((rows = 4; rows * rows > $1 || $1 % rows; rows--)); do :; done
    echo $rows
}

prepare_lammps() {
    sed -E 's/^(region.*block).*/\1 0 5 0 5 0 5/; s/^thermo\s.*/thermo 5/; s/^run\s.*/run 25/' \
        "$MELT" >in.melt
    command=(lmp -in in.melt -log none)
}

prepare_hpcc() {
    local rows
    rows=$(grid_rows "$1")
    sed -E "s/^[0-9]+( +Ns)/64\1/; s/^[0-9]+( +NBs)/8\1/
        s/^[0-9]+( +Ps)/$rows\1/; s/^[0-9]+( +Qs)/$(($1 / rows))\1/" \
        /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    command=(hpcc)
}

scalapack_test() {
    compgen -G "/usr/lib/*/scalapack/$MPI_FAMILY-tests/xdlu"
}

# One LU factorisation and solve of a 24 x 24 matrix in blocks of 3.
prepare_scalapack() {
    local rows
    rows=$(grid_rows "$1")
    printf '%s\n' "'LU'" "'MPI'" "'LU.out'" 6 1 24 24 1 3 1 3 1 3 1 "$rows" $(($1 / rows)) 1.0 F \
        >LU.dat
    command=("$(scalapack_test)")
}

# Two atoms of silicon. With more than four ranks there are two pools.
prepare_espresso() {
    cat >si.in <<'END'
&control calculation='scf', pseudo_dir='/usr/share/espresso/pseudo', disk_io='none' /
&system ibrav=2, celldm(1)=10.26, nat=2, ntyp=1, ecutwfc=12 /
&electrons conv_thr=1d-4 /
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS crystal
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
2 2 2 1 1 1
END
    command=(pw.x -nk $(($1 > 4 ? 2 : 1)) -in si.in)
}

# 216 molecules of water, eight times over, with a mesh for the long range.
prepare_gromacs() {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' \
        '[system]' water '[molecules]' 'SOL 1728' >topol.top
    printf '%s\n' 'nsteps = 20' 'dt = 0.001' 'coulombtype = PME' 'rcoulomb = 0.8' 'rvdw = 0.8' \
        'nstcalcenergy = 5' 'fourierspacing = 0.2' >grompp.mdp
    rm -f conf.gro topol.tpr mdout.mdp
    gmx -quiet genconf -f /usr/share/gromacs/top/spc216.gro -nbox 2 2 2 -o conf.gro &>prepared
    gmx -quiet grompp &>>prepared
    command=(gmx_mpi -quiet -nobackup mdrun -ntomp 1 -pin off -dlb no -noconfout -notunepme)
}

FOAM_CAVITY=/usr/share/doc/openfoam-examples/examples/incompressible/icoFoam/cavity/cavity

prepare_openfoam() {
    export WM_PROJECT_DIR=/usr/share/openfoam
    cp -r "$FOAM_CAVITY"/* .
    sed -i 's/^endTime.*/endTime 0.015;/' system/controlDict
    local rows
    rows=$(grid_rows "$1")
    printf '%s\n' 'FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }' \
        "numberOfSubdomains $1; method simple; coeffs { n ($rows $(($1 / rows)) 1); }" \
        >system/decomposeParDict
    blockMesh &>prepared
    decomposePar -force &>>prepared
    command=(icoFoam -parallel)
}

PETSC_EXAMPLE=$(compgen -G '/usr/share/petsc/*/share/petsc/examples/src/snes/tutorials/ex19.c' | tail -1) ||
    true

# PETSc's driven cavity, with multigrid.
prepare_petsc() {
    # shellcheck disable=SC2046 # Flags are split on purpose.
    [[ -x $programs/ex19 ]] ||
        "$MPICC" -g -O1 -o "$programs/ex19" "$PETSC_EXAMPLE" $(pkg-config --cflags --libs petsc) -lm
    command=("$programs/ex19" -da_grid_x 7 -da_grid_y 7 -da_refine 1 -pc_type mg)
}

# ---- These are only run without a fault. ----

prepare_cp2k() {
    cat >water.inp <<'END'
&GLOBAL
  RUN_TYPE ENERGY_FORCE
&END
&FORCE_EVAL
  &DFT
    BASIS_SET_FILE_NAME GTH_BASIS_SETS
    POTENTIAL_FILE_NAME GTH_POTENTIALS
    &MGRID
      CUTOFF 60
    &END
    &SCF
      EPS_SCF 1e-2
    &END
    &XC
      &XC_FUNCTIONAL PADE
      &END
    &END
  &END
  &SUBSYS
    &CELL
      ABC 5 5 5
    &END
    &COORD
      O 0 0 0
      H 0.76 0.59 0
      H -0.76 0.59 0
    &END
    &KIND O
      BASIS_SET SZV-GTH
      POTENTIAL GTH-PADE-q6
    &END
    &KIND H
      BASIS_SET SZV-GTH
      POTENTIAL GTH-PADE-q1
    &END
  &END
&END
END
    command=(cp2k.popt -i water.inp)
}

prepare_hdf5() {
    # shellcheck disable=SC2046 # Flags are split on purpose.
    [[ -x $programs/slabs ]] ||
        "$MPICC" -g -O1 -o "$programs/slabs" "$here/slabs.c" $(pkg-config --cflags --libs hdf5-openmpi)
    command=("$programs/slabs")
}

BURGERS=$(compgen -G '/usr/lib/*/open-coarrays/openmpi/bin/*-tests/coarray_burgers_pde') || true

prepare_coarrays() {
    command=("$BURGERS")
}
