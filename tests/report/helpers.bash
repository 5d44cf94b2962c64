# shellcheck shell=bash
load ../common

# report STATUS ARGUMENT...: leaves the output in the file `out`, and expects that exit status.
report() {
    local status=0
    oddrank report "${@:2}" >out || status=$?
    ((status == $1))
}

# section HEADING: compares the section of `out` that starts so with the input.
section() {
    diff -u - <(sed -n "/^$1/,/^\$/p" out | sed '/^$/d')
}
