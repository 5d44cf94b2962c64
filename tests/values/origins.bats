#!/usr/bin/env bats
# Where a difference began.
load ../common
load helpers

setup_file() {
    let_ranks_doze
    compile scenes.c -I"$SOURCE_DIR/plugin" -lm
    export SCENES=$BATS_FILE_TMPDIR/scenes
}

@test "the example's bug is found with --values, and only so" {
    "$MPICC" -g -o example "$SOURCE_DIR/examples/wrong_number.c" "$DOZE"
    ODDRANK_STORAGE=snapshots both 4 ./example
    tool_holds 1 '.suspects[0].rank == 2 and .paths == [] and (.values.origins | length) == 1 and
        (.values.spread | map([.rank, .from, .hops])) == [[3, 2, 1], [1, 2, 1], [0, 3, 2]]' diff good bad
    tool_says "rank 2's MPI_Sendrecv #40 to rank 3 (tag 1) in exchange_edges (wrong_number.c:21). Everything it had received until then was the same." diff good bad
    tool_holds 0 '.values.same_ranks == "0-3"' diff good good
    ODDRANK_VALUES=off record plain 4 ./example bad
    tool_holds 0 '.values == null' diff good plain
}

@test "a tolerance passes over rounding, and --ignore over a function" {
    both 3 "$SCENES" rounding
    tool_holds 1 '.suspects == [] and (.values.origins | length) == 3' diff good bad
    tool_holds 1 '.values.origins | map([.rank, .good, .bad]) == [[1, "2", "2.5"]]' diff --tolerance 1e-12 good bad
    tool_holds 0 '.values.passed_over.rounding == 16' diff --tolerance 30% good bad
    tool_holds 0 '.values.passed_over.ignored == 4' diff --tolerance 1e-12 --ignore total good bad
}

@test "a reduction whose inputs were the same changed its order" {
    both 3 "$SCENES" reduction
    tool_holds 1 '.suspects == [] and (.values.origins | map(.cause) | unique) == ["reduction"]' diff good bad
    tool_says 'the order of the reduction changed' diff good bad
}

@test "wildcards that matched in another order blame nobody" {
    both 3 "$SCENES" wildcard
    tool_holds 1 '.suspects == [] and (.values.origins | map([.rank, .cause, .peer])) == [[0, "wildcard", 2]]' diff good bad
    tool_says 'not repeatable from there' diff good bad
}

@test "a flipped bit stands out from what another order of messages changed" {
    both 3 "$SCENES" flip
    tool_holds 1 '(.suspects | map(.rank)) == [2] and .values.origins[0].bad == "-5.7"' diff good bad
    tool_says 'that another order of messages may explain' diff good bad
}

@test "beyond the cap, the printed range leads a second run to the call" {
    export ODDRANK_MAX_KB=128 ODDRANK_SAMPLE=off
    both 3 "$SCENES" long
    tool_holds 1 '.values | .origins == [] and .range.first <= 333 and .range.last >= 333' diff good bad
    local option
    option=$(jq -r .values.range.option <<<"$output")
    tool_says "again with $option" diff good bad
    rm -r good bad
    ODDRANK_VALUES=${option#* } both 3 "$SCENES" long
    tool_holds 1 '.values.origins | map([.rank, .number]) == [[2, 333]]' diff good bad
}

@test "padding, timings, huge numbers and unreadable memory are no finding" {
    both 3 "$SCENES" harmless
    tool_holds 0 '.values | .unreadable == 3 and .passed_over.clock == 6' diff good bad
    tool_holds 1 '.values.origins[0].bad == "0.012345678"' diff --compare-timings good bad
    tool_holds 0 '.values.non_finite == [] and .suspects == []' report bad
}

@test "a call that has been repeatable gives no timings" {
    both 2 "$SCENES" lookalike
    tool_holds 1 '.values.origins | map([.rank, .number]) == [[1, 7]]' diff good bad
}

@test "a NaN amid timings is no timing" {
    both 2 "$SCENES" summary
    tool_holds 1 '.values.origins | map([.rank, .bad]) == [[1, "nan"]]' diff good bad
}

@test "runs whose data cannot be compared say so first" {
    ODDRANK_VALUES=on record good 2 "$SCENES" summary
    ODDRANK_VALUES=2-3 record bad 2 "$SCENES" summary
    tool_holds 0 '.summary | test("not compared: that needs the same --values-range")' diff good bad
}

@test "the first NaN is named, also after kill -9" {
    export ODDRANK_VALUES=on
    record good 3 "$SCENES" killed
    run ! record bad 3 "$SCENES" killed bad
    tool_holds 1 '.values | (.non_finite | map([.rank, .kind, .call])) == [[1, "nan", "field"]] and
        .non_finite_receivers == "0-2"' report bad
    tool_says "First NaN: rank 1's value \"field\" #1 in killed (scenes.c:" report bad
    tool_holds 1 '.suspects[0].rank == 1 and .values.origins[0].bad_sum == "nan"' diff good bad
}

@test "in a job that finished, the rank that began an infinity is the one suspect" {
    ODDRANK_VALUES=on record out 3 "$SCENES" infinity
    tool_holds 0 '(.suspects | map(.rank)) == [1] and (.summary | startswith("First infinity: rank 1"))' report out
}

@test "the first NaN is told once, also after an infinity and if two ranks make one" {
    ODDRANK_VALUES=on record out 3 "$SCENES" infinity bad
    tool_holds 0 '.suspects | map(.rank) == [1, 0, 2]' report out
    run oddrank report --full out
    equal "$(grep -c 'First NaN' <<<"$output") $(grep -c 'First infinity' <<<"$output")" '1 1'
}
