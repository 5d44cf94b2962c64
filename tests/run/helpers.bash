# shellcheck shell=bash
load ../common

# Waiting ranks would otherwise keep a small machine's cores from the one that works.
export OMPI_MCA_mpi_yield_when_idle=1
# Open MPI waits this many seconds, twice, before it kills the ranks of a failed job.
export OMPI_MCA_odls_base_sigkill_timeout=0

# supervised ARGUMENT...: `oddrank run -o out` with a time limit, past which the status is 137.
supervised() {
    timeout --signal=KILL 60 oddrank run -o out "$@" </dev/null 3>&-
}

# verdict_is FILTER [OPTION...]: the jq filter holds for the report on out/.
verdict_is() {
    local report
    report=$(oddrank report --json "${@:2}" out) || (($? == 1)) || return
    holds "$1" - <<<"$report"
}

# count_lines PATTERN: how many lines of the last `run` match.
count_lines() {
    # shellcheck disable=SC2154 # `run` sets it.
    grep -cE "$1" <<<"$output" || true
}

# The processes that this test started with TEST_MARK=$PWD, and all that those started.
marked_processes() {
    grep -lszxF "TEST_MARK=$PWD" /proc/[0-9]*/environ | cut -d/ -f3
}

nothing_is_left() {
    [[ -z $(marked_processes) ]]
}

kill_marked() {
    local pids
    mapfile -t pids < <(marked_processes)
    ((${#pids[@]} == 0)) || kill -KILL "${pids[@]}" 2>/dev/null || true
}

# begin_command NAME COMMAND...: these runs mostly wait, so they all do that together.
begin_command() {
    mkdir "$1"
    (
        cd "$1" || exit
        status=0
        TEST_MARK=$PWD "${@:2}" >output 2>&1 || status=$?
        marked_processes >left || true
        kill_marked
        echo "$status" >status
    ) 3>&- &
    sleep 0.4
}

# begin NAME ARGUMENT...: the same for `oddrank run`.
begin() {
    begin_command "$1" supervised "${@:2}"
}

# ended NAME STATUS: that run gave this status, and left no process. Sets $output.
ended() {
    cd "$BATS_FILE_TMPDIR/$1" || return
    eventually test -s status
    run cat output
    [[ $(<status) == "$2" && ! -s left ]]
}

teardown() {
    kill_marked
}
