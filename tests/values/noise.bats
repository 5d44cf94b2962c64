#!/usr/bin/env bats
# What differs between healthy runs hides nothing, and is no finding.
load ../common
load helpers

# The second good run comes last, so that the good runs share no second that the others lack.
setup_file() {
    let_ranks_doze
    cd "$BATS_FILE_TMPDIR" || return
    compile noise.cpp -O0 -DOMPI_SKIP_MPICXX
    export ODDRANK_VALUES=on
    record good 3 ./noise
    local fault
    for fault in number flip count result unused seed; do
        FAULT=$fault record $fault 3 ./noise
    done
    ROUNDING=1e-15 record rounded 3 ./noise
    ROUNDING=3e-15 FAULT=number record rounded-number 3 ./noise
    record good2 3 ./noise
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

@test "ids, unset numbers and clocks at the start, in each step and at the end are observations" {
    tool_holds 0 '.findings == [] and (.values.passing | map([.call, .ranks, .count])) == [
        ["MPI_Gather", "0-2", 3], ["MPI_Bcast", "0", 1], ["MPI_Gather", "0-2", 90],
        ["MPI_Allgather", "1", 1], ["MPI_Allreduce", "0-2", 3]]' diff good good2
    tool_says 'A second good run would show' diff good good2
}

@test "behind them, a wrong number is found even if it is washed out or comes last" {
    local goods
    for goods in good 'good good2'; do
        # shellcheck disable=SC2086 # They are split on purpose.
        {
            tool_holds 1 '.suspects[0].rank == 2 and (.values.origins | map(.bad)) == ["17.1"]' diff $goods number
            tool_holds 1 '(.suspects | map(.rank)) == [2] and (.values.origins[0] | .one_bit and .bad == "-20.7")' diff $goods flip
            tool_holds 1 '(.suspects | map(.rank)) == [1] and .values.origins[0].number == 13' diff $goods count
            tool_holds 1 '(.suspects | map(.rank)) == [2] and .values.origins[0].call == "MPI_Gather"' diff $goods result
            tool_holds 1 '(.suspects | map(.rank)) == [0] and .values.origins[0].call == "MPI_Bcast"' diff $goods seed
        }
    done
}

@test "a second good run tells a setting that changed from a clock" {
    tool_holds 0 '.values.passing | map(select(.call == "MPI_Bcast")) | length == 2' diff good unused
    tool_holds 1 '.suspects[0].rank == 0 and (.values | .origins[0].number == 3 and .repeatable and
        .passing == [] and .passed_over.varying > 0)' diff good good2 unused
}

@test "a second good run shows how much rounding to expect" {
    tool_holds 1 '.suspects == [] and any(.notes[]; test("second good run"))' diff good rounded
    tool_holds 0 '.summary | test("not repeatable")' diff good2 rounded good
    tool_holds 0 '.values.repeatable == false' diff good rounded rounded
    tool_holds 1 '(.suspects | map(.rank)) == [2]' diff good rounded rounded-number
}

@test "the printed --ignore can be pasted, also for C++ and for stripped code" {
    tool_holds 1 '.values.ignore_origin != null' diff good seed
    local option
    option=$(jq -r .values.ignore_origin <<<"$output")
    [[ $option == *'Seed::operator*'* ]]
    eval "tool_holds 1 '.values | .passed_over.ignored == 3 and (.origins | length) == 3' diff $option good seed"
    tool_says "$option" diff good seed

    tool_holds 0 '.values.ignore_passing != null' diff good good2
    option=$(jq -r .values.ignore_passing <<<"$output")
    eval "tool_holds 0 '.values.passing == []' diff $option good good2"
    eval "tool_holds 1 '.suspects[0].rank == 2' diff $option good number"

    strip -o "$BATS_TEST_TMPDIR/stripped" noise
    cd "$BATS_TEST_TMPDIR"
    record good 3 ./stripped
    FAULT=number record bad 3 ./stripped
    tool_holds 1 '.values.ignore_passing | test("stripped[+]0x")' diff good bad
    option=$(jq -r .values.ignore_passing <<<"$output")
    eval "tool_holds 1 '.values.passing == [] and .suspects[0].rank == 2' diff $option good bad"
}
