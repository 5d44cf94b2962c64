#!/usr/bin/env bats
# Python's exceptions in the verdict.
load ../common
load helpers

# fail_in WAY...: runs raises.py in each way at once, and keeps the reports in WAY.json and WAY.txt.
fail_in() {
    local way jobs=()
    need_python_mpi
    for way; do
        # shellcheck disable=SC2086 # It holds options.
        timeout --signal=KILL 60 oddrank run --timeout 1 -o "$way" -- "$MPIEXEC" -n 2 "$PYTHON" \
            ${OPTIONS:-} "$PROGRAMS/raises.py" "$way" </dev/null >"$way.log" 2>&1 3>&- &
        jobs+=($!)
    done
    wait "${jobs[@]}" || true
    for way; do
        report_on "$way"
    done
}

report_on() {
    oddrank report --json "$1" >"$1.json" || (($? == 1))
    oddrank report "$1" >"$1.txt" || (($? == 1))
}

# line_of MARK [PROGRAM]
line_of() {
    grep -n "# $1\$" "$PROGRAMS/${2:-raises.py}" | cut -d: -f1
}

# blames WAY TYPE MESSAGE MARK: rank 1 alone, for that exception at the marked line.
blames() {
    local line
    line=$(line_of "$4")
    holds "(.findings | length) == 1 and [.suspects[].rank] == [1] and (.suspects[0] |
        .exception.type == \"$2\" and (.exception.message | startswith(\"$3\")) and
        .stack == .exception.stack and any(.stack[]; .line == $line))" "$1.json"
    says_in "$1.txt" "Rank 1 raised $2" "(raises.py:$line)"
}

@test "the offsets of exceptions are those of this Python's headers" {
    local headers
    headers=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_config_var("INCLUDEPY"))')
    [[ -e $headers/Python.h ]] || skip "$PYTHON has no headers"
    cc -shared -fPIC -o layout.so -I"$SOURCE_DIR" -I"$headers"{,/internal} \
        "$BATS_TEST_DIRNAME/object_layout.c" "$SOURCE_DIR"/plugin/python/{,object_}layout.c
    run -0 "$PYTHON" -c 'import ctypes; print(ctypes.PyDLL("./layout.so").count_differences())'
    equal "$output" 0
}

@test "a script leaves as it does unrecorded, and the line by which it left is known" {
    local way status bare_status
    for way in exit silent plain; do
        status=0 bare_status=0
        "$PYTHON" "$PROGRAMS/leaving.py" $way >bare 2>/dev/null || bare_status=$?
        timeout 60 oddrank run -o $way -- "$PYTHON" "$PROGRAMS/leaving.py" $way >recorded || status=$?
        equal "$status $(<recorded)" "$bare_status $(<bare)"
        report_on $way
    done
    says_in exit.txt "raised SystemExit \"3\" in <module> (leaving.py:$(line_of exit leaving.py))"
    for way in silent plain; do
        says_in $way.txt "raised KeyError \"viscosity\" in load (leaving.py:$(line_of load leaving.py))"
    done
}

@test "an uncaught exception is the cause, and the clean-up that hangs is not told" {
    fail_in plain redirected unwound pool package chained file custom long
    blames plain KeyError viscosity load
    says_in plain.txt 'nothing caught it'
    holds '.findings | tostring | contains("MPI_Comm_free") | not' plain.json
    blames redirected KeyError viscosity load
    blames unwound KeyError viscosity load
    blames pool KeyError viscosity load
    blames package JSONDecodeError Expecting package
    holds 'any(.suspects[0].exception.stack[]; .function | endswith("raw_decode"))' package.json
    blames chained ValueError 'no fluid, 7' chained
    holds '.suspects[0].exception.cause.type == "KeyError"' chained.json
    blames file FileNotFoundError "[Errno 2] No such file or directory: '/nowhere/mesh'" file
    blames custom Diverged 'the residual is 1.5' custom
    blames long ValueError 'password=***' long
    says_in long.txt 'é漢é漢' '..."'
    lacks $'hunter2|\e' long.txt
}

@test "an exception comes before the MPI_Abort or the exit that it led to" {
    OPTIONS='-m mpi4py' fail_in plain
    fail_in hook abort handler_exit exit exit_text
    local way
    for way in plain hook abort handler_exit; do
        blames $way KeyError viscosity load
    done
    blames exit SystemExit 3 exit
    blames exit_text SystemExit 'no mesh' exit_text
}

@test "an exception that has not got out, or has ended only a thread" {
    local way ways=(with generator finally freed thread)
    fail_in "${ways[@]}"
    for way in "${ways[@]}"; do
        blames "$way" KeyError viscosity load
    done
    says_in with.txt 'unwinds the stack' __exit__
    says_in thread.txt 'ended one of its threads'
}

@test "no exception is blamed that was dealt with, and no rank if all raise it" {
    local way ways=(dealt dealt_linger dealt_retry dealt_exit dealt_interrupt)
    fail_in all "${ways[@]}"
    for way in "${ways[@]}"; do
        holds '.outcome == "hung" and all(.findings[], .suspects[]; .exception == null)' "$way.json"
    done
    holds '.suspects == [] and .findings[0].exception.type == "KeyError"' all.json
}
