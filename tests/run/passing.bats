#!/usr/bin/env bats
# What passes through `oddrank run`, and what it refuses.
# shellcheck disable=SC2016 # The commands expand their own variables.
load helpers

setup_file() {
    compile signals.c
}

@test "the streams, the arguments and the exit status pass through" {
    run -3 --separate-stderr oddrank run sh -c 'cat; printf "[%s]" "$@"; echo oops >&2; exit 3' \
        sh -o '' -- --timeout <<<'input'
    [[ $output == $'input\n[-o][][--][--timeout]' ]]
    # shellcheck disable=SC2154 # `run` sets it.
    [[ ${stderr_lines[0]} == oops ]]
}

@test "it dies of the signal that the command died of" {
    run -0 perl -e 'system @ARGV; print "signal ", $? & 127' oddrank run sh -c 'kill -USR1 $$'
    says 'signal 10'
}

@test "the command reads and owns the terminal" {
    run -0 script -qec "oddrank run sh -c 'test -t 0 -a -t 1 -a -t 2 && read -r a </dev/tty && echo got \$a'" \
        /dev/null <<<'typed'
    says 'got typed'
}

@test "the command starts with the signal mask and dispositions that it would have had" {
    local show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
    cp "$(command -v env)" mpirun
    run -0 --separate-stderr env --ignore-signal=CHLD,HUP oddrank run ./mpirun "${show[@]}"
    [[ $output == "$(env --ignore-signal=CHLD,HUP "${show[@]}")" ]]
}

has_lines() {
    (($(wc -l <seen) >= $1))
}

@test "a signal arrives once, whether it is sent to oddrank or to its whole group" {
    TEST_MARK=$PWD setsid oddrank run "$BATS_FILE_TMPDIR/signals" >seen 3>&- &
    local pid=$! count=1 target signal status=0
    eventually has_lines 1
    for signal in TERM INT; do
        for target in "-$pid" "$pid"; do
            kill -s "$signal" -- "$target"
            eventually has_lines $((++count))
            sleep 0.3
        done
    done
    kill -USR2 "$pid"
    wait "$pid" || status=$?
    [[ $status == 9 && $(xargs <seen) == 'ready 15 15 2 2' ]]
}

@test "SIGKILL takes the command too" {
    TEST_MARK=$PWD oddrank run "$BATS_FILE_TMPDIR/signals" >seen 3>&- &
    eventually has_lines 1
    kill -KILL $!
    eventually nothing_is_left
}

@test "a command that cannot run gives the shell's status" {
    run -127 oddrank run ./absent
    [[ $output == 'oddrank: ./absent: cannot run: '* && ${#lines[@]} == 1 ]]
    touch plain
    run -126 oddrank run ./plain
}

@test "bad options are refused before anything starts" {
    local timeout
    for timeout in soon -1 nan 5s 1e30 ' '; do
        run -2 oddrank run --timeout "$timeout" touch started
        says 'is not a number of seconds'
    done
    touch file
    run -2 oddrank run -o file/out touch started
    says 'file/out: cannot keep records there'
    run -2 oddrank run --frobnicate touch started
    run -2 oddrank run
    [[ ! -e started ]]
}
