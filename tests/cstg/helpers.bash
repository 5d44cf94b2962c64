# shellcheck shell=bash
# shellcheck disable=SC2154 # bats sets stderr.

# edges FILE: "CALLER>CALLEE WEIGHT" for each edge, as Graphviz reads it.
edges() {
    gvpr 'E { printf("%s>%s %s\n", $.tail.name, $.head.name, $.label) }' "$1" | LC_ALL=C sort
}

# attribute NAME FILE: "CALLER>CALLEE VALUE" for each edge that has it.
attribute() {
    gvpr -q "E [aget(\$, \"$1\") != \"\"] {
        printf(\"%s>%s %s\n\", \$.tail.name, \$.head.name, aget(\$, \"$1\")) }" "$2" | LC_ALL=C sort
}

# words SVG: its texts, one a line.
words() {
    xmllint --xpath '//*[local-name() = "text"]/text()' "$1"
}

# shows SVG TEXT...: each is one of the picture's texts.
shows() {
    local text all
    all=$(words "$1")
    for text in "${@:2}"; do
        grep -qxF -- "$text" <<<"$all" || ! printf 'no "%s" in:\n%s\n' "$text" "$all" >&2 || return
    done
}

# hides SVG PATTERN
hides() {
    local all
    all=$(words "$1") && [[ $all ]] && ! grep -E -- "$2" <<<"$all" >&2
}

# refuses MESSAGE COMMAND...: it fails with that message, and changes no file here.
refuses() {
    local before
    before=$(snapshot)
    run -2 "${@:2}"
    [[ $output == *"$1"* && ${#lines[@]} == 1 ]] || fail "said: $output" || return
    lines_are "$(snapshot)" "$before"
}

snapshot() {
    find . -type f -readable -exec cksum {} + | sort
}

# stack TIME FRAME...: a stack of a text collection, with its frames innermost first.
stack() {
    printf 'stack_trace: %s\n' "$1"
    printf '%s\n' "${@:2}"
}

# graph FILE STATEMENT...
graph() {
    { echo 'digraph {' && printf '%s\n' "${@:2}" && echo '}'; } >"$1"
}
