#!/usr/bin/env bats
# Nothing of the recorder's lands on a stack of the program's.
load helpers

setup_file() {
    build stacks.c -fopenmp -D_FORTIFY_SOURCE=2 -lm -lrt
}

@test "no sample lands on a fibre's stack, whatever has made its thread" {
    unchanged stacks fibres
}

@test "a new call path is not unwound on it" {
    unchanged stacks mark
    has_lines "$(arrows out calls)" 'mark on 2'
}

@test "no sample lands on a thread's own stack, and the recorder is in no call path" {
    unchanged stacks thread
    run -0 arrows out samples
    [[ $output == *' spin_at_top '* && $output != *start_posix* ]]
}

@test "a thread that gets no side stack gets no signal, and those of ended threads serve again" {
    unchanged stacks many
    run -0 arrows out samples
    [[ $output == *after_many* && $output != *spin_for_long* ]]
}

@test "handlers run on the stack that they asked for, and nothing else touches a signal stack" {
    unchanged stacks handlers
}

@test "a handler has all of its thread's or its fibre's stack" {
    unchanged stacks much
}

@test "a fortified longjmp leaves a signal stack" {
    unchanged stacks jump
}
