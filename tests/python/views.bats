#!/usr/bin/env bats
# What the offline tools show of a Python program.
load ../common
load helpers

# steps FOLDER SCRIPT ODD_RANK
steps() {
    record "$1" 4 "$PYTHON" "$2" 10 "$3"
}

# Not setup_file, which cannot skip.
setup() {
    need_python_mpi
    cd "$BATS_TEST_TMPDIR" || return
    [[ -d $BATS_FILE_TMPDIR/bad ]] && return
    steps "$BATS_FILE_TMPDIR/good" "$PROGRAMS/steps.py" -1
    steps "$BATS_FILE_TMPDIR/bad" "$PROGRAMS/steps.py" 2
}

@test "a diff names the rank that took another line" {
    run -1 oddrank diff "$BATS_FILE_TMPDIR"/{good,bad}
    says 'Rank 2 took a new path' 'restart (steps.py:11)'
}

@test "an edit that only moves lines is no difference, and hides none" {
    sed '3i # a remark' "$PROGRAMS/steps.py" >edited.py
    steps same edited.py -1
    run -0 oddrank diff "$BATS_FILE_TMPDIR/good" same
    says 'The builds differ'
    steps other edited.py 2
    run -1 oddrank diff "$BATS_FILE_TMPDIR/good" other
    says 'Rank 2 took a new path' 'restart (edited.py:12)'
}

@test "graphs have the script's functions and lines, and none of the interpreter" {
    local run
    for run in good bad; do
        tracerSum -T dot --nodes sites "$BATS_FILE_TMPDIR/$run" "$run"
    done
    graphDiff -T dot good.dot bad.dot diff
    grep -E '"<module> at steps.py:14" -> "(Solver.)?residual at steps.py:8".*label="?-[1-9]' diff.dot
    lacks 'python3|_Py' diff.dot
}

@test "the page has the script's source" {
    oddrank report --html page.html "$BATS_FILE_TMPDIR/bad"
    grep -qF '# the fallback' page.html
}

@test "a merged profile gives the same report" {
    oddrank merge -o merged "$BATS_FILE_TMPDIR/bad"
    equal "$(oddrank report merged)" "$(oddrank report "$BATS_FILE_TMPDIR/bad")"
    oddrank report merged | grep -F steps.py:9
}

@test "a call that a package makes has its site on the script's line" {
    mkdir -p lib/site-packages
    printf 'def agree(world):\n    world.Barrier()\n' >lib/site-packages/helper.py
    printf 'import helper\nfrom mpi4py import MPI\nfor _ in range(3):\n    helper.agree(MPI.COMM_WORLD)\n' >app.py
    PYTHONPATH=$PWD/lib/site-packages record job 2 "$PYTHON" app.py
    oddrank report --json job >out
    holds '.sites[] | select(.site[1].function == "MPI_Barrier") |
        .calls == 6 and .site[0] == {function: "<module>", file: "app.py", line: 4}'
}
