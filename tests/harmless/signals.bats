#!/usr/bin/env bats
# Actions and masks are the program's own.
load helpers

setup_file() {
    build_header_reader
    build signals.c
}

@test "every action reads back as it was set, and its handler runs with the mask that it asked for" {
    unchanged signals actions
}

@test "so do those of signal, sigset and their kin" {
    unchanged signals older-calls
}

@test "masks read back as they were set, also in new threads, in children and after a jump" {
    unchanged signals masks
}

@test "a program that blocks all signals can await each, and finds no other" {
    unchanged signals await
}

@test "a signal that the program ignores ends no sleep" {
    unchanged signals sleep
}

@test "handlers that end sigsuspend or its kin start from the mask of that wait" {
    unchanged signals waits
}

@test "SIGTERM ends a program that lets it in only during pselect" {
    ends 143 'signal 15' signals pselect
}

@test "a program finds SIGTERM's default, and gets it back after a handler for one use" {
    ends 143 'signal 15' signals checkpoint
}

@test "a child of vfork does not change its parent's actions" {
    unchanged signals vfork
}

@test "a full signal queue ends nothing" {
    unchanged signals queue
}

@test "setuid reaches all threads amid samples" {
    unchanged signals setuid
}

@test "signals work behind another tool that wraps all handlers" {
    build wrapping_tool.c -shared -fPIC
    RECORDER="$RECORDER $BATS_FILE_TMPDIR/wrapping_tool" ends 143 'signal 15' signals checkpoint
}

@test "Python can put back the handler that it found" {
    same_outcome 0 /usr/bin/python3 -c 'import signal
print(signal.signal(signal.SIGTERM, signal.signal(signal.SIGTERM, print)))'
}
