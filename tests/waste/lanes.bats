#!/usr/bin/env bats
# Masked, gathered and scattered accesses count for the lanes that they touch.
load ../common
load helpers

setup_file() {
    compile lanes.c
    need_watchpoints lanes
}

# judge KIND CASE [near]
judge() {
    rm -rf out
    ODDRANK_SAMPLE=5000 watch "$1" lanes "${@:2}"
    show "${1/-/_}"
}

# overwrites_even CASE [near]
overwrites_even() {
    judge dead-stores "$@"
    wastes set_even 98 100
    wastes set_odd 0 0
    wastes "$1" 0 0
    grep -q "^pair set_even $1 " waste
}

# loads_even CASE [near]
loads_even() {
    judge dead-stores "$@"
    wastes set_even 0 0
    wastes set_odd 98 100
}

@test "AVX2's masked stores overwrite their lanes, and its masked loads and gathers use theirs" {
    need_instructions avx2
    overwrites_even store_by_signs
    overwrites_even store_by_signs near
    for name in load_by_signs load_over_signs gather_by_signs gather_half_by_signs; do
        loads_even "$name"
    done
}

@test "so do AVX-512's, with scatters, compressing stores and masked arithmetic" {
    need_instructions avx512f
    for name in store_by_bits scatter scatter_half compress; do
        overwrites_even "$name"
    done
    loads_even add_by_bits
    loads_even gather_half_by_bits
    loads_even gather_half_by_bits near
}

@test "a masked store is silent in its lanes alone" {
    need_instructions avx2
    judge silent-stores store_by_signs
    wastes set_even 98 100
    wastes set_odd 0 0
    wastes store_by_signs 0 0
}

@test "a gather is silent if the next load finds the same" {
    need_instructions avx2
    judge silent-loads gather_then_load
    wastes gather_half_by_signs 98 100
}
