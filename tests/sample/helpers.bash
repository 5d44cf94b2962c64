# shellcheck shell=bash
load ../common
load ../recorder/helpers

# build SOURCE [FLAG...]
build() {
    compile "$1" -I"$SOURCE_DIR" -pthread "${@:2}"
}

# sampled SETTING [WRAPPER... --] PROGRAM [ARGUMENT...]: records a program of this file's, without
# MPI, into out/.
sampled() {
    local setting=$1 wrapper=()
    shift
    if [[ " $* " == *' -- '* ]]; then
        while [[ $1 != -- ]]; do
            wrapper+=("$1")
            shift
        done
        shift
    fi
    rm -rf out
    # shellcheck disable=SC2016 # The inner shell expands them.
    ODDRANK_SAMPLE=$setting ODDRANK_DIR=out timeout --kill-after=5 60 "${wrapper[@]}" \
        sh -c 'ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$0 exec "$@"' \
        "$RECORDER" "$BATS_FILE_TMPDIR/$1" "${@:2}" </dev/null 3>&-
}

# Leaves the arrows of out/'s samples in a file, for samples_in.
read_samples() {
    arrows out samples >samples.txt
}

# samples_in FUNCTION [CALLER]: those in it and below it.
samples_in() {
    awk -v callee="$1" -v caller="${2:-}" '$2 == callee && (caller == "" || $1 == caller) { sum += $3 }
        END { print sum + 0 }' samples.txt
}

# shown KEY...: the rest of the lines of show.c that start so, for rank 0.
shown() {
    "$BATS_FILE_TMPDIR/show" out/*/rank-0.rec | sed -n "s/^$* //p"
}

need_perf() {
    "$BATS_FILE_TMPDIR/without_perf" || skip 'perf is forbidden here'
}
