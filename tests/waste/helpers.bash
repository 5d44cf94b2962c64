# shellcheck shell=bash
export ODDRANK_SAMPLE=2000

# watch KIND PROGRAM [ARGUMENT...]: runs one that `compile` made, without MPI. Records go to out/.
watch() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    ODDRANK_WATCH=$1 ODDRANK_DIR=out timeout --kill-after=5 100 bash -c \
        'ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$RECORDER exec "$@"' - "$BATS_FILE_TMPDIR/$2" "${@:3}" 3>&-
}

# need_watchpoints PROGRAM, in setup_file: it must end soon without arguments.
need_watchpoints() {
    local said
    said=$(cd "$BATS_FILE_TMPDIR" && watch dead-stores "$1" 2>&1 >/dev/null)
    export NO_WATCHPOINTS
    NO_WATCHPOINTS=$(grep -m 1 'ODDRANK_WATCH is ignored' <<<"$said") || true
}

# need_instructions FLAG: as /proc/cpuinfo names them.
need_instructions() {
    grep -qw "$1" /proc/cpuinfo || skip "the processor has no $1"
}

# bats 1.8 takes a skip in setup_file for a failure.
setup() {
    [[ ! ${NO_WATCHPOINTS-} ]] || skip "$NO_WATCHPOINTS"
    cd "$BATS_TEST_TMPDIR" || return
}

# show METRIC: into the file `waste`, and the output of a failed test.
show() {
    "$BUILD_DIR/tests/waste/show_waste" "$1" out | tee waste
}

# wastes FUNCTION LEAST MOST [LEAST MOST]: in percent, and then within the tolerance.
wastes() {
    awk -v name="$1" -v least="$2" -v most="$3" -v near_least="${4:-0}" -v near_most="${5:-2}" '
        $1 == "site" && $2 == name && $5 >= 5 {
            is_met = $3 >= least && $3 <= most && $4 >= near_least && $4 <= near_most
        }
        END { if (!is_met) print "not as expected: " name; exit !is_met }' waste
}

# unjudged FUNCTION: it was sampled, and got no verdict.
unjudged() {
    tracerSum -T dot --metric samples out samples >/dev/null
    grep -qw "$1" samples.dot && ! grep "^site $1 " waste
}
