#!/usr/bin/env bats
# A watched program behaves as it does alone, and is still watched afterwards.
# shellcheck disable=SC2154 # run sets stderr.
load ../common
load helpers

setup_file() {
    compile hostile.c -I"$SOURCE_DIR" -pthread
    need_watchpoints hostile
}

survives() {
    run -0 watch dead-stores hostile "$1"
    [[ $output == ok ]]
    show dead_stores
    wastes after 98 100
}

# says_once PATTERN: the last run went on, with one message.
says_once() {
    [[ $output == ok && ${#stderr_lines[@]} == 1 && $stderr == oddrank:*$1* ]]
}

@test "own handlers of SIGTRAP, SIGPROF, SIGSEGV and SIGURG, on a signal stack" {
    survives handlers
}

@test "blocked signals" {
    survives blocked
    wastes before 95 100
}

@test "a thread that blocks SIGURG by name finds no trap pending" {
    survives pending
    run -0 watch sharing hostile pending
    [[ $output == ok ]]
}

@test "descriptors keep their numbers, and may be closed and replaced" {
    survives descriptors
}

@test "dup2 and dup3 work as in a bare run while other threads open watchpoints" {
    run -0 timeout 100 "$BATS_FILE_TMPDIR/hostile" replacing
    [[ $output == ok ]]
    survives replacing
}

@test "idle threads leave the program three quarters of its descriptors" {
    run -0 --separate-stderr watch dead-stores hostile idle_threads
    [[ $output == ok ]]
}

@test "children have no watchpoints, and leave the parent's alone" {
    survives children
}

@test "no watchpoint outlives exec" {
    run -0 watch dead-stores hostile exec
    [[ $output == ok ]]
}

@test "threads that come and go are watched, and leave no descriptors to pile up" {
    survives threads
    wastes before 98 100
}

@test "forbidden watchpoints get one message" {
    run -0 --separate-stderr record out 1 ODDRANK_WATCH=dead-stores "$BATS_FILE_TMPDIR/hostile" forbid mpi
    says_once 'forbidden*perf_event_paranoid'
    run -2 "$BUILD_DIR/tests/waste/show_waste" dead_stores out
}

@test "debug registers that are taken get one message" {
    run -0 --separate-stderr record out 1 ODDRANK_WATCH=dead-stores "$BATS_FILE_TMPDIR/hostile" take_registers mpi
    says_once 'taken*debugger'
}

@test "so do those that are taken after the start" {
    ODDRANK_SAMPLE=100 run -0 --separate-stderr watch dead-stores hostile take_registers
    says_once 'no watchpoint'
}

@test "a bad setting gets one message" {
    run -0 --separate-stderr watch dead-store hostile
    says_once 'dead-stores, silent-stores'
    ODDRANK_TOLERANCE=-1 run -0 --separate-stderr watch silent-stores hostile
    says_once 'ODDRANK_TOLERANCE'
    ODDRANK_SAMPLE=off run -0 --separate-stderr watch dead-stores hostile
    says_once 'needs samples'
}

@test "Witch's names, other case and spaces are understood" {
    for pair in WP_REDSPY/silent_stores wp_loadspy/silent_loads $' Dead-Stores\r/dead_stores'; do
        run -0 watch "${pair%/*}" hostile
        [[ $output == ok ]]
        show "${pair#*/}"
    done
}
