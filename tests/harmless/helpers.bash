# shellcheck shell=bash
# Runs a program bare and recorded, and compares what it prints and how it ends.
load ../common
load ../recorder/helpers

# build SOURCE [FLAG...]: bound at once, since the loader's lazy binding needs much stack.
build() {
    compile "$1" -I"$SOURCE_DIR" -pthread -Wl,-z,now -ldl "${@:2}"
}

# outcome COMMAND...: its output, its errors and its status.
outcome() {
    local status=0
    timeout --kill-after=5 "${TIME_LIMIT:-60}" "$@" </dev/null 2>&1 3>&- || status=$?
    echo "status $status"
}

# recorded COMMAND...: the outcome of a command that is recorded from its start, into out/.
recorded() {
    rm -rf out
    # shellcheck disable=SC2016 # The inner shell expands them.
    ODDRANK_DIR=$PWD/out ODDRANK_SAMPLE=${ODDRANK_SAMPLE:-2000} \
        outcome "${WRAPPER:-env}" sh -c 'ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$0 exec "$@"' "$RECORDER" "$@"
}

# same_outcome STATUS COMMAND...
same_outcome() {
    local bare
    bare=$(outcome "${@:2}")
    equal "${bare##*$'\n'}" "status $1" || ! echo "$bare" || return
    equal "$(recorded "${@:2}")" "$bare"
}

# unchanged PROGRAM [ARGUMENT...]: for one of programs/ that succeeds, and is sampled meanwhile.
unchanged() {
    same_outcome 0 "$BATS_FILE_TMPDIR/$1" "${@:2}" && [[ $(arrows out samples) ]]
}

# ends STATUS ENDING PROGRAM [ARGUMENT...]: the same for one whose record must say so.
ends() {
    same_outcome "$1" "$BATS_FILE_TMPDIR/$3" "${@:4}" &&
        equal "$(header ending out/*/rank-0.rec)" "$2"
}

build_header_reader() {
    compile ../../recorder/programs/header.c -I"$SOURCE_DIR" -o header
}
