#!/usr/bin/env bats
# PETSc's tutorials print the same and end alike with and without the recorder.
load ../common
load ../recorder/helpers

export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OMPI_MCA_odls_base_sigkill_timeout=0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    pkg-config --exists PETSc || skip 'PETSc is not installed'
    need_built_for_this_mpi "$(pkg-config --variable=libdir PETSc)/libpetsc_real.so" PETSc
    examples=/usr/share/petsc/$(pkg-config --modversion PETSc | cut -d. -f1,2)/share/petsc/examples/src
    [[ -d $examples ]] || skip "PETSc's examples are not installed"
}

# outcome NAME RANKS COMMAND...: each rank's output and status, in the folder NAME.
outcome() {
    mkdir "$1"
    # shellcheck disable=SC2016 # The inner shell expands them.
    launch "$2" sh -c 'exec >"$0/${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" 2>&1; "$@"; echo "status $?"' \
        "$1" "${@:3}"
}

# check FOLDER: reads lines "EXAMPLE RANKS OPTION...".
check() {
    local flags words
    read -ra flags < <(pkg-config --cflags --libs PETSc)
    while read -ra words; do
        echo "$1: ${words[*]}"
        rm -rf bare recorded out
        "$MPICC" -g -w -o example "$examples/$1/tutorials/${words[0]}.c" "${flags[@]}" -lm
        outcome bare "${words[1]}" ./example "${words[@]:2}"
        outcome recorded "${words[1]}" env LD_PRELOAD="$RECORDER" ODDRANK_DIR=out ./example \
            "${words[@]:2}"
        diff -ru bare recorded
        has_lines "$(cat bare/0)" 'status 0'
        grep -qv '^status' bare/0
        equal "$(total MPI_Finalize out calls)" "${words[1]}"
    done
}

@test "vectors" {
    check vec/vec <<'END'
ex1 2
ex2 2
ex3 2
ex9 2
ex11 2
ex12 2
END
}

@test "matrices" {
    check mat <<'END'
ex4 2
ex15 2
ex17 2
END
}

@test "grids" {
    check dm <<'END'
ex6 2
ex51 2
END
}

@test "linear solvers, also with values read" {
    ODDRANK_VALUES=1 check ksp/ksp <<'END'
ex2 2 -ksp_monitor -m 20 -n 20
ex2 3 -ksp_monitor -ksp_type pipecg
ex3 2 -ksp_monitor
ex5 2 -ksp_monitor
ex9 2 -ksp_monitor -t 2
ex12 2 -ksp_monitor
ex16 2 -ntimes 4
ex23 2 -ksp_monitor
ex34 2 -ksp_monitor
ex45 2 -ksp_monitor -pc_type gamg
ex46 2 -ksp_monitor -pc_type asm
ex52 2 -ksp_type preonly -pc_type lu -pc_factor_mat_solver_type mumps
END
}

@test "nonlinear solvers" {
    check snes <<'END'
ex2 1
ex3 2 -snes_monitor -nox
ex5 2 -snes_monitor
ex14 2 -snes_monitor
ex18 2 -snes_monitor
ex19 2 -snes_monitor -da_refine 2 -pc_type mg
ex19 2 -snes_monitor -sf_type window
END
}

@test "time steps" {
    check ts <<'END'
ex2 2 -ts_monitor -nox -ts_max_steps 5
ex4 2 -ts_monitor -nox -ts_max_steps 5
ex13 2 -ts_monitor -ts_max_steps 5
ex16 1 -ts_monitor
ex17 2 -ts_monitor -ts_max_steps 5
END
}

@test "optimization" {
    check tao/unconstrained <<'END'
eptorsion2 2 -tao_monitor
minsurf2 2 -tao_monitor
END
}
