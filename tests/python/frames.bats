#!/usr/bin/env bats
# Python's frames in call paths.
load ../common
load helpers

# alone COMMAND...: records one process in out/, and keeps what it prints in the file `printed`.
alone() {
    rm -rf out
    timeout 60 oddrank run -o out -- "$@" >printed
}

# stacks: of calls, folded, from the first frame after the C library's, with lines and no classes.
stacks() {
    oddrank export --format folded --nodes sites --metric calls -o folded out >&2 &&
        sed -E 's/^((_start|__libc_start|clone|start_thread|main |libc\.so|python3)[^;]*;)*//; s/(^|;)[^ ;]*\.([^ ;]* at )/\1\2/g' folded
}

# has_stacks LINE...
has_stacks() {
    local line
    stacks >found || return
    for line; do
        grep -qxF -- "$line" found || fail "missing: $line" "in: $(head -c 6000 found)" || return
    done
}

setting() {
    "$PYTHON" -c 'import sys, sysconfig; print(sysconfig.get_config_var(sys.argv[1]))' "$1"
}

@test "the offsets are those of this Python's headers" {
    [[ -e $(setting INCLUDEPY)/Python.h ]] || skip "$PYTHON has no headers"
    cc -shared -fPIC -o layout.so -I"$SOURCE_DIR" -I"$(setting INCLUDEPY)"{,/internal} \
        "$BATS_TEST_DIRNAME/layout.c" "$SOURCE_DIR/plugin/python/layout.c"
    run -0 "$PYTHON" -c 'import ctypes; print(ctypes.PyDLL("./layout.so").count_differences())'
    equal "$output" 0
}

@test "calls and samples at random points have the stacks of the traceback module" {
    POINTS=300 PYTHON=$PYTHON run -0 "$SOURCE_DIR/bench/python/points.sh"
    says 'met: 300 of 300 calls'
    equal "$(grep -c '^met:' <<<"$output")" 2
}

@test "generators, coroutines, threads, callbacks, the collector and the exit are in their places" {
    cc -g -O1 -shared -fPIC -o visit.so "$PROGRAMS/visit.c"
    alone "$PYTHON" "$PROGRAMS/kinds.py"
    local top='<module> at kinds.py:28;step at kinds.py'
    has_stacks "$top:21;__init__ at kinds.py:6;here [mark] 1" \
        "$top:23;relay at kinds.py:14;numbers at kinds.py:11;here [mark] 3" \
        "$top:24;visit at visit.c:5;called_back at kinds.py:19;here [mark] 1" \
        '[interpreter exit];最後 at kinds.py:26;here [mark] 1'
    grep -E '^<module> at kinds.py:29;run at .*;_run at events.py:[0-9]+;later at kinds.py:17;here' found
    grep -E '^_bootstrap at threading.py.*;run at threading.py:[0-9]+;called_back at kinds.py:19;here' found
    (($(python_minor) < 11)) || grep -F ';Größe.__init__ at' folded
    [[ $(setting Py_GIL_DISABLED) == 1 ]] ||
        has_stacks "$top:22;[garbage collector];__del__ at kinds.py:8;here [mark] 1"
}

@test "what earlier collections left on the stack is not taken for the collector" {
    [[ $(setting Py_GIL_DISABLED) != 1 ]] || skip "its collector has no frame"
    alone "$PYTHON" "$PROGRAMS/leftovers.py"
    stacks >found
    equal "$(awk '/collect at [^;]*;.garbage collector.;__del__.*finaliser/ { n += $NF } END { print n }' found)" 100
    equal "$(awk '/bystander/ && !/garbage/ { n += $NF } END { print n }' found)" 100
}

@test "generators that an exception is thrown through move no other frame" {
    (($(python_minor) >= 11)) || skip "they cannot be told from those that run"
    cc -g -O1 -shared -fPIC -o visit.so "$PROGRAMS/visit.c"
    alone "$PYTHON" "$PROGRAMS/thrown.py"
    has_stacks '<module> at thrown.py:15;visit at visit.c:5;called_back at thrown.py:14;outer at thrown.py:10;inner at thrown.py:7;here [mark] 1'
}

@test "a thread that outlasts the interpreter is not in its exit" {
    cc -g -shared -fPIC -o outlast.so "$PROGRAMS/outlast.c"
    alone "$PYTHON" "$PROGRAMS/outlast.py" daemon
    equal "$(stacks | grep late)" 'outlast at outlast.c:27;late [mark] 1'
}

@test "a blocked thread has its frames, though an ended one left a state with its id" {
    need_python_mpi
    cc -g -shared -fPIC -o outlast.so "$PROGRAMS/outlast.c"
    run ! timeout 60 oddrank run -o out --timeout 1 -- "$MPIEXEC" -n 2 "$PYTHON" "$PROGRAMS/outlast.py" heir
    oddrank report --json out >verdict.json || true
    [[ $output == *HUNG* ]]
    holds 'any(.. | objects; .function == "heir" and .line == 6)' verdict.json
}

@test "samples that meet a frame half linked give no false path" {
    ODDRANK_SAMPLE=10000 alone "$PYTHON" "$PROGRAMS/busy.py"
    oddrank export --format folded --metric samples -o folded out 2>said
    equal "$(grep 'frames deep' said)" ''
    equal "$(grep '<genexpr>' folded | grep -v '<module>')" ''
}

@test "watching does no harm, though paths have fewer frames than stacks" {
    local kind
    for kind in sharing dead-stores; do
        ODDRANK_WATCH=$kind ODDRANK_SAMPLE=2000 alone "$PYTHON" "$PROGRAMS/busy.py"
        equal "$(<printed)" 'done'
    done
}

@test "code at a reused address has its own name and line, and makes no new paths" {
    local turns frames=()
    for turns in 200 2000; do
        ODDRANK_SAMPLE=off alone "$PYTHON" "$PROGRAMS/reuse.py" "$turns"
        equal "$(<printed)" "$("$PYTHON" "$PROGRAMS/reuse.py" "$turns")"
        equal "$(stacks)" "$(printf "<module> at reuse.py:9;%s;here [mark] $turns\n" \
            'fa at a.py:2' 'fb at a.py:2' 'fb at b.py:2' 'fb at b.py:3')"
        frames+=("$(grep -aoF b.py out/*/rank-0.rec | wc -l)")
        # A run that lasts a heartbeat adds a timeline, and the file grows by 64 KiB at a time.
        within "$(stat -c %s out/*/rank-0.rec)" 1 131072
    done
    equal "${frames[1]}" "${frames[0]}"
    [[ $(setting Py_GIL_DISABLED) == 1 ]] || equal "$(<printed)" 'reused True freed True'
}

@test "code with ever new names makes no ever new paths" {
    PYTHONPATH=$PROGRAMS alone "$PYTHON" -c 'from marks import mark
for i in range(6000): exec(compile("mark()", f"<made-{i}>", "exec"))'
    has_stacks '<module> at <string>:2;<module> at <made-3000>:1;here [mark] 1'
    within "$(sed -n 's/.*<generated>:1;here .mark. //p' found)" 1904 2500
}

@test "a deep stack is whole, and of a deeper one the innermost frames are kept" {
    alone "$PYTHON" "$PROGRAMS/deep.py" 150
    equal "$(stacks)" "<module> at deep.py:6;$(printf 'descend at deep.py:5;%.0s' {0..150})here [mark] 1"
    alone "$PYTHON" "$PROGRAMS/deep.py" 3000
    equal "$(stacks | tr ';' '\n' | uniq)" $'[unknown callers]\ndescend at deep.py:5\nhere [mark] 1'
}

@test "threads that run on while the interpreter ends do no harm" {
    for _ in {1..10}; do
        ODDRANK_SAMPLE=5000 alone "$PYTHON" "$PROGRAMS/daemons.py"
        equal "$(<printed)" 'done'
    done
    stacks | grep -E 'work at daemons.py:6;here'
}

# fails_in FUNCTION LINE: rank 1 of endings.py is the suspect, and is there.
fails_in() {
    rm -rf out
    run ! timeout 60 oddrank run -o out --timeout 1 -- "$MPIEXEC" -n 2 "$PYTHON" "$PROGRAMS/endings.py" "$1"
    oddrank report --json out >verdict.json || true
    holds '.suspects[0].rank == 1' verdict.json
    holds '[.suspects[0].stack[] | select(.file == "endings.py") | [.function, .line]] ==
        [["<module>", 14], ["'"$1"'", '"$2"']]' verdict.json
}

@test "a crash, a blocked thread and a running one have Python's frames" {
    need_python_mpi
    fails_in crash 4
    fails_in doze 6
    fails_in spin 8
}

script='from marks import mark
def script(): mark()
script()'

@test "an interpreter that is loaded late, and started twice, is found" {
    local library
    library=$(setting LIBDIR)/libpython$(setting LDVERSION).so.1.0
    [[ -e $library ]] || skip "$PYTHON has no shared library"
    compile embed.c -ldl
    PYTHONHOME=$(setting prefix) PYTHONPATH=$PROGRAMS alone "$BATS_FILE_TMPDIR/embed" "$script" "$library"
    has_stacks 'run_script at embed.c:13;<module> at <string>:3;script at <string>:2;here [mark] 1'
}

@test "a program with the interpreter linked into it keeps its own frames" {
    local archive
    archive=$(setting LIBPL)/libpython$(setting LDVERSION).a
    [[ -e $archive ]] || skip "$PYTHON has no static library"
    compile embed.c -no-pie -rdynamic -Wl,-u,Py_Initialize,-u,PyRun_SimpleString "$archive" -lm -lz -lexpat
    PYTHONPATH=$PROGRAMS alone "$BATS_FILE_TMPDIR/embed" "$script"
    stacks | grep -E 'run_script at embed.c:13;.*<module> at <string>:3;(.*;)?script at <string>:2;.*here'
}

@test "an unknown version gets one message and native frames" {
    compile future.c -rdynamic
    run -0 record out 3 "$BATS_FILE_TMPDIR/future"
    equal "$output" "oddrank: the frames of this build of Python 3.99 cannot be read, so stacks show the interpreter's; releases 3.9 to 3.15 can"
    has_stacks '_PyEval_EvalFrameDefault at future.c:11;MPI_Barrier 3'
}
