# shellcheck shell=bash
# shellcheck disable=SC2034 # For run.sh.

# What a run is drawn from: PROGRAM-RANKS. hpcc's latency test grows with the square of the ranks.
setups=()
healthy_only=()
if [[ $MPI_FAMILY == openmpi ]]; then
    need_lammps
    need_program hpcc hpcc
    setups+=(lammps-{4,4,4,6,6,8,12,16} hpcc-{4,4,4,6})
    need_program pw.x quantum-espresso
    need_program gmx_mpi gromacs
    need_program icoFoam openfoam
    need_program cp2k.popt cp2k
    for needed in "$FOAM_CAVITY" "$PETSC_EXAMPLE" "$BURGERS" /usr/include/hdf5/openmpi; do
        [[ -e $needed ]] && continue
        echo "skipped: install openfoam-examples, PETSc's examples, libcoarrays-openmpi-dev and libhdf5-openmpi-dev"
        exit 0
    done
    setups+=(espresso-{4,4,4,6} gromacs-{4,4,6,8} openfoam-{4,4,6,9} petsc-{4,4,6,9})
    healthy_only=(cp2k-{2,4} hdf5-{2,4} coarrays-{2,4})
fi
need_program "$(scalapack_test || echo xdlu)" scalapack-mpi-test
setups+=(scalapack-{4,4,6,6,8,9,12,16})
[[ -z ${PROGRAMS:-} ]] || mapfile -t setups < <(printf '%s\n' "${setups[@]}" | grep -E "^(${PROGRAMS// /|})-")
