# shellcheck shell=bash
# shellcheck disable=SC2154 # `run` sets output and stderr.
load ../run/helpers

# strain ARGUMENT...: records programs/strain.c in out/, which must end well.
strain() {
    rm -rf out growth
    run -0 --separate-stderr record out 1 "$BATS_FILE_TMPDIR/strain" "$@"
}

# printed RESULT [WARNING]: what the last `run` wrote: the result, and at most that one warning.
printed() {
    local warnings
    warnings=$(grep '^oddrank: ' <<<"$stderr") || true
    [[ $output == "result $1" && $warnings != *$'\n'* ]] || return
    if (($# > 1)); then [[ $warnings == *"$2"* ]]; else [[ ! $warnings ]]; fi
}

# reported TEXT...: the report on out/ says each.
reported() {
    run oddrank report out
    says "$@"
}

# sends_on PATTERN: the calls of MPI_Send in out/ on the paths that match.
sends_on() {
    oddrank export --format folded --metric calls -o /dev/stdout out 2>/dev/null |
        awk -v path="$1" '/;MPI_Send [0-9]+$/ && $0 ~ path { sum += $NF } END { print sum + 0 }'
}

need_mounts() {
    unshare -rm mount -t tmpfs none . || skip "cannot mount a private file system here"
}
