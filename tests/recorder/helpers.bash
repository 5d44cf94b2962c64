# shellcheck shell=bash
# Reads records back for the recorder's tests.

# edges SOURCE METRIC [OPTION...]: a line "CALLER<tab>CALLEE<tab>WEIGHT" for each edge.
edges() {
    local prefix
    prefix=$(mktemp -u "$BATS_FILE_TMPDIR/graph.XXXXXX")
    tracerSum -T dot --metric "$2" "${@:3}" "$1" "$prefix" >&2 &&
        gvpr 'E { printf("%s\t%s\t%s\n", $.tail.name, $.head.name, $.label) }' "$prefix.dot"
}

# arrows SOURCE METRIC [OPTION...]: the same as "CALLER CALLEE WEIGHT", by bare function name.
arrows() {
    local lines
    lines=$(edges "$@") || return
    awk -F '\t' '
        function bare(name) {
            sub(/^[[<]/, "", name); sub(/[^A-Za-z0-9_:].*/, "", name); sub(/:+$/, "", name)
            return name
        }
        $3 > 0 { weight[bare($1) " " bare($2)] += $3 }
        END { for (arrow in weight) printf "%s %.0f\n", arrow, weight[arrow] }' <<<"$lines" | sort
}

# totals SOURCE METRIC [OPTION...]: a line "FUNCTION WEIGHT" for each MPI function above zero.
totals() {
    local lines
    lines=$(arrows "$@") || return
    awk '$2 ~ /^MPI_/ { weight[$2] += $3 }
        END { for (name in weight) printf "%s %.0f\n", name, weight[name] }' <<<"$lines" | sort
}

# total FUNCTION SOURCE METRIC [OPTION...]
total() {
    local lines
    lines=$(totals "${@:2}") || return
    awk -v name="$1" '$1 == name { weight = $2 } END { print weight ? weight : 0 }' <<<"$lines"
}

# for_status launch|record ARGUMENT...: for a job whose status counts. MPICH's launcher may see a rank
# close its socket before it sees it exit, and then makes up a hangup: 1 in 200 on a busy machine,
# with or without the recorder. Such a job is run again.
for_status() {
    local printed status
    for _ in 1 2 3; do
        [[ $1 != record ]] || rm -rf "$2"
        printed=$("$@" 2>&1) && status=0 || status=$?
        [[ $printed == *'EXIT STRING: Hangup'* ]] || break
    done
    printf '%s\n' "$printed"
    return "$status"
}

# has_lines TEXT LINE...
has_lines() {
    local text=$1 line
    for line in "${@:2}"; do
        if ! grep -qxF -- "$line" <<<"$text"; then
            printf 'no line "%s" in:\n%s\n' "$line" "$text" >&2
            return 1
        fi
    done
}

# warnings TEXT: how many of its lines are the recorder's.
warnings() {
    grep -c '^oddrank: ' <<<"$1" || true
}

# header FIELD RECORD, after `compile header.c -I"$SOURCE_DIR"`.
header() {
    "$BATS_FILE_TMPDIR/header" "$2" | sed -n "s/^$1 //p"
}
