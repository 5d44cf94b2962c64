#!/usr/bin/env bats
# From recorded MPI jobs to pictures.
load ../common
load helpers

setup_file() {
    compile ring.c
    export GOOD=$BATS_FILE_TMPDIR/good BAD=$BATS_FILE_TMPDIR/bad
    record "$GOOD" 4 "$BATS_FILE_TMPDIR/ring"
    record "$BAD" 4 "$BATS_FILE_TMPDIR/ring" 2
}

@test "a job's graph counts calls by function and by rank" {
    tracerSum "$BAD" bad
    lines_are "$(ls)" bad.{dot,gexf,pdf,ps}
    lines_are "$(edges bad.dot | grep -E '>(MPI_[^T]|check_in)')" 'check_in>MPI_Barrier 3' \
        'main>MPI_Finalize 4' 'main>MPI_Init 4' 'pass_on>MPI_Irecv 40' 'pass_on>MPI_Send 40' 'pass_on>check_in 3'
    attribute by_rank bad.dot | grep -qx 'pass_on>MPI_Send 0-3:10'
    [[ $(xmllint --xpath '//*[@label = "MPI_Finalize"]/@start > //*[@label = "MPI_Send"]/@start' bad.gexf) == true ]]
}

@test "the picture names the odd rank, and hides start-up frames" {
    tracerSum -T dot,svg "$BAD" bad
    lines_are "$(attribute odd_ranks bad.dot | grep -E '^(main|pass_on|check_in|await)>')" \
        'check_in>MPI_Barrier 2' 'main>pass_on 2' 'pass_on>check_in 2'
    shows bad.svg main 'rank 2: 3' 'rank 2: 23' 'others: 20'
    hides bad.svg 'start|libc'
}

@test "polling and timing mark no rank" {
    for metric in calls time failed_polls first_seen; do
        tracerSum -T dot --metric "$metric" "$GOOD" "$metric"
        edges "$metric.dot" | grep -q '^await>MPI_Test'
        [[ -z $(attribute odd_ranks "$metric.dot") ]]
    done
    [[ $(attribute polls calls.dot | grep '^await>') == "$(edges calls.dot | grep '^await>')" ]]
}

@test "the graphs of --per-rank merge into that of the job" {
    for metric in calls time first_seen; do
        tracerSum -T dot --metric "$metric" --per-rank "$BAD" "$metric"
        lines_are "$(ls "$metric".*)" "$metric".{0,1,2,3}.dot "$metric.dot"
        graphMergeMultiple -T dot merged "$metric".{3,1,0,2}.dot
        cmp "$metric.dot" merged.dot
    done
    graphMergeMultiple -T svg merged calls.?.dot
    shows merged.svg 'rank 2: 3'
}

@test "--metric and --ranks choose what is counted" {
    tracerSum -T dot --metric bytes --ranks 0,2-3 "$BAD" bytes
    edges bytes.dot | grep -qx 'pass_on>MPI_Send 120'
    refuses 'has no metric "colour"; it has ' tracerSum --metric colour "$BAD" out
    [[ $output == *bytes* ]]
}

@test "a diff names the rank that changed" {
    tracerSum -T dot "$GOOD" good
    tracerSum -T dot "$BAD" bad
    graphDiff -T dot,svg good.dot bad.dot diff
    edges diff.dot | grep -qx 'pass_on>check_in -3'
    shows diff.svg check_in 'rank 2 only'
}

@test "a diff of two builds shows the change, and not the shifted lines" {
    { printf '\n\n\n' && cat "$BATS_TEST_DIRNAME/programs/ring.c"; } >ring.c
    "$MPICC" -g -O1 -o ring ring.c
    record rebuilt 4 ./ring 2
    for nodes in functions sites; do
        tracerSum -T dot --nodes "$nodes" "$GOOD" good
        tracerSum -T dot --nodes "$nodes" rebuilt bad
        graphDiff -T dot good.dot bad.dot diff
        lines_are "$(sed -n 's/^  "\([A-Za-z_]*\).* \[color = \(.*\)\]$/\1 \2/p' diff.dot | grep -v '^pass_on red')" \
            'MPI_Barrier red' 'check_in red'
        edges diff.dot | grep -qE '^pass_on.*>MPI_Send 0$'
    done
    edges good.dot | grep -qx "pass_on at ring.c:$(($(grep -n MPI_Send ring.c | cut -d: -f1) - 3))>MPI_Send 40"
}

@test "a diff of two LAMMPS runs shows the fix that one of them added" {
    local melt=/usr/share/lammps/examples/melt/in.melt
    need_built_for_this_mpi /usr/bin/lmp LAMMPS
    [[ -f $melt ]] || skip "LAMMPS's examples are not installed"
    cp "$melt" plain.in
    sed '/^fix/a fix 2 all momentum 10 linear 1 1 1' "$melt" >momentum.in
    for input in plain momentum; do
        OMP_NUM_THREADS=1 record "$input" 2 lmp -in "$input.in" -log none -screen none
        tracerSum -T dot "$input" "$input"
    done
    graphDiff -T dot,svg plain.dot momentum.dot diff
    # One reduction every tenth of 250 steps, on two ranks.
    edges diff.dot | grep -qE 'FixMomentum::end_of_step\(\)>LAMMPS_NS::Group::vcm.* -50$'
    shows diff.svg Verlet::run FixMomentum::end_of_step Group::vcm MPI_Allreduce
    [[ $(grep -c 'class="edge"' diff.svg) -lt 40 ]]
}
