#!/usr/bin/env bats
# Ranks that change the structure of a parallel HDF5 file differently.
load ../common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ -d /usr/lib/python3/dist-packages/h5py/_debian_h5py_mpi ]] || skip 'python3-h5py-mpi is not installed'
    need_mpi4py
    cat >save.py <<'END'
import sys, h5py
from mpi4py import MPI
world, fault = MPI.COMM_WORLD, sys.argv[1]
is_odd = world.rank == int(sys.argv[2])
for step in range(3):
    if world.rank == 1:
        h5py.File("log.h5", "w").create_group("serial").file.close()
    with h5py.File("state.h5", "w", driver="mpio", comm=world) as file:
        field = file.create_dataset("field", (world.size, 50), "f8")
        field[world.rank] = step
        if fault == "extra" and is_odd and step == 1:
            file.create_dataset("extra", (4,), "i4")
        if not (fault == "skip" and is_odd and step == 1):
            file.create_dataset("notes", (9,), "f8").attrs["step"] = step
        try:
            file.create_group("field")
        except ValueError as error:
            failure = error
if world.rank == 0:
    with h5py.File("state.h5") as file:
        print(list(file), file["field"][:].sum(), file["notes"].attrs["step"], failure)
END
}

# blames RANKS FAULT RANK LINE
blames() {
    rm -rf job
    run ! timeout 60 oddrank run -o job --timeout 2 -- "$MPIEXEC" -n "$1" /usr/bin/python3 save.py "$2" "$3"
    oddrank report --json job >out || true
    holds ".findings[0].rule == \"hdf5-change-differs\" and .suspects[0].rank == $3"
    holds "[.suspects[0].stack[] | select(.file == \"save.py\").line] == [$4]"
}

@test "a healthy program prints the same, and its changes to the parallel file are counted" {
    run -0 launch 3 /usr/bin/python3 save.py none 0
    local bare=$output
    run -0 record job 3 /usr/bin/python3 save.py none 0
    equal "$output" "$bare"
    oddrank export --format folded -o folded job
    equal "$(awk '/H5[DG]create/ { count += $NF } END { print count }' folded)" 27
    oddrank report --strict job
}

@test "a change that one rank alone made is named" {
    blames 4 extra 2 12
    blames 2 extra 0 12
}

@test "so is one that a rank left out" {
    blames 4 skip 3 14
}
