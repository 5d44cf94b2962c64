# shellcheck shell=bash

# both RANKS PROGRAM [ARGUMENT...]: records good/, and with one more argument bad/.
both() {
    export ODDRANK_VALUES=${ODDRANK_VALUES:-on}
    record good "$@"
    record bad "$@" bad
}

# tool_holds STATUS FILTER COMMAND...: the command exits so, and jq finds the filter true of its JSON.
tool_holds() {
    run "-$1" --separate-stderr oddrank "$3" --json "${@:4}"
    # shellcheck disable=SC2154 # bats sets it.
    holds "$2" - <<<"$output"
}

# tool_says TEXT COMMAND...: however its lines are broken.
tool_says() {
    run oddrank "${@:2}"
    says "$1"
}
