#!/usr/bin/env bats
# What each fate of an access is called.
load ../common
load helpers

setup_file() {
    compile fates.c -fno-ipa-cp
    compile buffers.c
    compile overlaps.c
    compile speeds.c
    compile team.c -pthread
    need_watchpoints fates
}

@test "a store is dead if it is overwritten, and used if it is loaded or incremented" {
    watch dead-stores fates overwritten at_once repeated on_live_stack loaded incremented
    show dead_stores
    grep -qx 'weight time' waste
    for name in overwritten at_once repeated on_live_stack; do
        wastes "$name" 98 100
        grep -q "^pair $name $name " waste
    done
    wastes loaded 0 0
    wastes incremented 0 0
}

@test "what other threads do with a store counts, and a thread that cannot tell leaves no verdict" {
    watch dead-stores team run
    show dead_stores
    wastes read_by_others 0 0
    wastes overwritten_by_others 100 100
    grep -q '^pair overwritten_by_others overwrite ' waste
    wastes half_dead 15 85
    run -1 grep -E '^pair read_by_(deaf|newcomer) ' waste
}

@test "a store is not silent if another thread has changed the value since the last one" {
    watch silent-stores team run
    show silent_stores
    wastes overwritten_by_others 0 0
    wastes read_by_others 100 100
}

@test "the margin allows for stores that short-lived threads may have read" {
    compile newcomers.c -pthread
    watch dead-stores newcomers
    oddrank report --json out | jq '.waste["dead-stores"]' | tee dead.json
    holds '.doubtful_fraction > 0.1 and .margin > .doubtful_fraction' dead.json
    [[ $(oddrank report out) == *'of the watched stores got no verdict'* ]]
}

@test "what is written to a file is used" {
    watch dead-stores fates to_write to_writev to_fwrite printed
    show dead_stores
    for name in to_write to_writev to_fwrite printed; do
        wastes "$name" 0 1
    done
}

@test "memory that is freed, unmapped, popped or read into gets no verdict" {
    for kind in dead-stores silent-stores; do
        watch "$kind" fates freed unmapped popped read_over
        show "${kind/-/_}"
        for name in freed unmapped popped read_over; do
            unjudged "$name"
        done
    done
}

@test "a store is silent if the next one stores the same" {
    watch silent-stores fates loaded repeated at_once incremented
    show silent_stores
    wastes loaded 98 100
    wastes repeated 98 100
    wastes at_once 0 1
    wastes incremented 0 1
}

@test "a store is compared with memory, unless it may be the first there" {
    watch silent-stores fates fill_fresh_pages freed popped read_over
    show same_stores
    wastes refilled 60 100
    wastes changed 0 0
    for name in zeroed unmapped freed popped read_over; do
        run -1 grep "^site $name " waste
    done
}

@test "loops are timed, so that a slow one does not count for more than its bytes" {
    watch dead-stores fates store_at_two_speeds store_at_two_speeds store_at_two_speeds
    show dead_stores
    awk '$1 == "whole" { is_met = $2 >= 62 && $2 <= 99 } END { exit !is_met }' waste
}

# By time alone, a tenth or less would seem dead.
@test "short loops that divide or mispredict do not count for more than their bytes" {
    for slow in dividing branching; do
        rm -rf out
        watch dead-stores speeds "$slow"
        show dead_stores
        awk '$1 == "whole" { is_met = $2 >= 22 && $2 <= 78 } END { exit !is_met }' waste
    done
}

@test "floats within the tolerance are counted apart, and NaN and integers never are" {
    watch silent-stores fates near_doubles near_floats far_doubles not_numbers near_integers
    show silent_stores
    wastes near_doubles 0 1 98 100
    wastes near_floats 0 1 98 100
    for name in far_doubles not_numbers near_integers; do
        wastes "$name" 0 1 0 0
    done
}

@test "the tolerance can be set" {
    ODDRANK_TOLERANCE=5 watch silent-stores fates far_doubles
    show silent_stores
    wastes far_doubles 0 1 98 100
    ODDRANK_TOLERANCE=0 watch silent-stores fates near_doubles
    show silent_stores
    wastes near_doubles 0 1 0 0
}

@test "a load is silent if the next one loads the same, whatever is stored in between" {
    watch silent-loads fates loaded incremented
    show silent_loads
    wastes load 98 100
    wastes increment 98 100
}

@test "a call of memset or memmove is one access to each byte, and one that is dead is found" {
    for kind in dead-stores silent-stores; do
        rm -rf out
        watch "$kind" overlaps 0 copied
        show "${kind/-/_}"
        wastes '*' 0 2
    done
    show same_stores
    wastes '*' 0 2
    rm -rf out
    watch dead-stores overlaps 0 cleared_twice
    show dead_stores
    wastes '*' 10 90
}

@test "watchpoints are found on a kernel that cannot switch one on as it moves it" {
    compile old_kernel.c -D_GNU_SOURCE -I"$SOURCE_DIR" -I"$BUILD_DIR" \
        "$SOURCE_DIR/plugin/watch/availability.c"
    equal "$("$BATS_FILE_TMPDIR/old_kernel")" available
}

@test "buffers that are handed to MPI are used" {
    ODDRANK_SAMPLE=4000 record out 2 ODDRANK_WATCH=dead-stores "$BATS_FILE_TMPDIR/buffers"
    show dead_stores
    wastes kept 98 100
    for name in sent typed persistent broadcast reduced scattered displaced in_place exposed filed; do
        wastes "$name" 0 0
    done
}

@test "an event that reports addresses weighs by bytes" {
    ODDRANK_SAMPLE=perf::PAGE-FAULTS@7 watch dead-stores fates faulting
    show dead_stores
    grep -qx 'weight bytes' waste
    wastes faulting 20 30
    grep -q '^pair faulting overwritten ' waste
}

@test "precise samples, from a stand-in for the processor, count each store by its size" {
    compile precise.c -rdynamic -ldl
    LIBPFM_FORCE_PMU=bdw_ep ODDRANK_SAMPLE=MEM_UOPS_RETIRED:ALL_STORES@1000 watch dead-stores precise
    show dead_stores
    grep -qx 'weight bytes' waste
    wastes wide 100 100
    wastes narrow 0 0
    wastes '*' 65 92
}

@test "Witch's event gives bytes, or one message and the clock" {
    LIBPFM_FORCE_PMU=bdw_ep ODDRANK_SAMPLE=MEM_UOPS_RETIRED:ALL_STORES@100000 \
        run -0 --separate-stderr watch WP_DEADSPY fates overwritten overwritten overwritten
    show dead_stores
    # shellcheck disable=SC2154 # run sets it.
    if [[ $stderr ]]; then
        [[ ${#stderr_lines[@]} == 1 && $stderr == *'no precise addresses'* ]]
        grep -qx 'weight time' waste
        wastes overwritten 98 100
    else
        grep -qx 'weight bytes' waste
    fi
}

@test "tracerSum draws waste by call path" {
    watch dead-stores fates overwritten loaded
    tracerSum -T dot --metric dead_stores out graph
    grep -qw overwritten graph.dot
    run -1 grep -w loaded graph.dot
}

@test "the fixed examples have no waste left" {
    for name in dead_stores silent_stores silent_loads; do
        "$MPICC" -g -O2 -DFIXED -o "$BATS_FILE_TMPDIR/example" "$SOURCE_DIR/examples/$name.c" -lm
        rm -rf out
        watch "${name/_/-}" example
        show "$name"
        wastes '*' 0 10 0 10
    done
}
