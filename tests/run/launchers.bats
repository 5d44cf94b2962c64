#!/usr/bin/env bats
# The ways to start a job with `oddrank run`.
# shellcheck disable=SC2016 # Scripts and ranks expand their own variables.
load helpers

setup_file() {
    let_ranks_doze
    compile job.c
    job=$BATS_FILE_TMPDIR/job
    export job
}

# Makes ./far, a launcher whose ranks start behind a mock ssh that clears the environment.
make_far_launcher() {
    cat >ssh <<'END'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
touch "$0.used"
exec env -i PATH=/usr/bin:/bin HOME="${0%/*}" /bin/sh -c "$*"
END
    local options='-launcher ssh -launcher-exec "$PWD/ssh" -localhost 127.0.0.1 -hosts 127.0.0.2'
    if [[ $MPI_FAMILY != mpich ]]; then
        options='--mca plm_rsh_agent "$PWD/ssh" --host 127.0.0.2:2'
        # Open MPI 5 refuses to use the loopback alone.
        [[ $("$MPIEXEC" --version) != *') 4.'* ]] || options+=' --mca oob_tcp_if_include lo'
    fi
    printf '#!/bin/sh\n"$MPIEXEC" %s "$@"\n' "$options" >far
    chmod +x ssh far
}

@test "a healthy run gets a brief verdict on stderr, and its names are saved" {
    cp "$job" app
    run -0 --separate-stderr supervised -- "$MPIEXEC" -n 2 ./app fine
    [[ $output == 'done' ]]
    # shellcheck disable=SC2154 # `run` sets it.
    [[ ${#stderr_lines[@]} == 2 && ${stderr_lines[0]} == *'FINISHED'*'Both ranks'* ]]
    rm app
    tracerSum -T dot out graph
    grep '"main' graph.dot
}

@test "a script's ranks on another host get the recorder and its settings" {
    make_far_launcher
    ODDRANK_MAX_KB=999 run -0 supervised -o 'a "b" $c' -- \
        ./far -n 2 sh -c 'echo "limit $ODDRANK_MAX_KB"; exec "$0" fine' "$job"
    [[ -e ssh.used && $(count_lines 'limit 999') == 2 ]]
    says 'Both ranks finished'
    ls 'a "b" $c'/job-*/rank-1.rec
}

@test "Open MPI's -x and mca_base_env_list work beside it" {
    [[ $MPI_FAMILY == openmpi ]] || skip "only Open MPI has them"
    make_far_launcher
    local rank=(sh -c 'echo "$A $LD_PRELOAD"; exec "$0" fine' "$job")
    run -0 supervised -- ./far -x A=1 -x LD_PRELOAD=libm.so.6 -n 1 "${rank[@]}"
    says "1 $RECORDER:libm.so.6" 'FINISHED'
    run -0 supervised -- ./far --mca mca_base_env_list A=2 -n 1 "${rank[@]}"
    says "2 $RECORDER" 'FINISHED'
    cp "$job" bare-name
    run -0 supervised -- "$MPIEXEC" -n 1 bare-name fine
}

@test "the user's own preload stays" {
    LD_PRELOAD=libm.so.6 run -0 --separate-stderr supervised -- "$MPIEXEC" -n 1 printenv LD_PRELOAD
    [[ $output == "$RECORDER:libm.so.6" ]]
}

@test "each job of a script gets a verdict, and older jobs and the script itself get none" {
    record out 1 "$job" fine
    run -5 supervised -- bash -c 'cd /; $MPIEXEC -n 2 "$job" fine; $MPIEXEC -n 3 "$job" crash; exit 5'
    [[ $(count_lines '^oddrank: [A-Z]+: ') == 2 && $output == *'Both ranks'*CRASHED*'Rank 2'* ]]
    [[ $(find out -name 'job-*' | wc -l) == 3 ]]
}

@test "a command without MPI is rank 0, once, even if it execs" {
    run -0 supervised -- sh -c 'exec env sleep 0'
    [[ $(count_lines FINISHED) == 1 && $(find out -name '*.rec' | wc -l) == 1 ]]
    grep -qa 'sleep 0' out/*/rank-0.rec
    run -1 grep -qa 'env sleep' out/*/rank-0.rec
}

@test "a launcher's only rank is recorded without MPI, but not what it starts" {
    local command=(sh -c 'sleep 0; exit')
    run -0 supervised -- "$MPIEXEC" -n 1 "${command[@]}"
    says FINISHED
    run -0 launch 1 oddrank run -o out "${command[@]}"
    says FINISHED
    run -0 supervised -- "$MPIEXEC" -n 1 oddrank run "${command[@]}"
    says FINISHED
    [[ $(find out -name '*.rec' | wc -l) == 3 && $(grep -la 'sleep 0; exit' out/*/*.rec | wc -l) == 3 ]]
}

@test "without the default folder the job still runs, but not without one that was named" {
    touch oddrank-out
    run -0 --separate-stderr oddrank run -- timeout 60 "$MPIEXEC" -n 2 "$job" fine
    [[ $output == 'done' && ${#stderr_lines[@]} == 1 && ${stderr_lines[0]} == *'oddrank-out: '*unrecorded* ]]
    run -2 oddrank run -o oddrank-out touch ran
    ODDRANK_DIR=oddrank-out run -2 oddrank run touch ran
    [[ ! -e ran ]]
}

@test "inside a launcher, a healthy job gets one verdict" {
    run -0 launch 3 oddrank run -o out "$job" fine
    [[ $(count_lines '^oddrank: [A-Z]+: ') == 1 ]]
    says 'All 3 ranks finished'
}

@test "inside a launcher, a crash gets one verdict" {
    run ! launch 3 oddrank run -o out "$job" crash
    [[ $(count_lines '^oddrank: [A-Z]+: ') == 1 ]]
    says 'CRASHED: SIGSEGV. Rank 2'
}

@test "inside a launcher, MPI_Abort gets one verdict" {
    run ! launch 3 oddrank run -o out "$job" abort
    [[ $(count_lines '^oddrank: [A-Z]+: ') == 1 ]]
    says 'ABORTED: MPI_Abort. Rank 2'
}

@test "inside a launcher, a timeout gets one verdict" {
    TEST_MARK=$PWD run ! launch 3 oddrank run -o out --timeout 0.5 "$job" hang
    [[ $(count_lines '^oddrank: [A-Z]+: ') == 1 ]]
    says 'HUNG: ' 'Rank 2 ('
    eventually nothing_is_left
}

@test "both outside and inside a launcher, there is still one verdict" {
    run -0 supervised -- "$MPIEXEC" -n 2 oddrank run "$job" fine
    [[ $(count_lines '^oddrank: [A-Z]+: ') == 1 ]]
}

@test "an installation that was moved uses its own files" {
    local folder
    for folder in pmpi tools; do
        make -s -C "$BUILD_DIR/$folder" install-exec DESTDIR="$PWD/moved" >/dev/null 2>&1
    done
    run -0 "$(find moved -type f -name oddrank)" run -- "$MPIEXEC" -n 1 \
        sh -c 'echo "$LD_PRELOAD"; exec "$job" fine'
    [[ ${lines[0]} == "$PWD"/moved/*/liboddrank.so ]]
    says FINISHED
}
