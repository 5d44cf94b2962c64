#!/usr/bin/env bats
# Requests and other handles that are leaked, and buffers that are used while a request has them.
load ../common
load helpers

setup_file() {
    compile handles.c -O0 -w
}

# at MARK: the line of the program that has that comment.
at() {
    echo "handles.c:$(grep -n "/\* $1 \*/" "$BATS_TEST_DIRNAME/programs/handles.c" | cut -d : -f 1)"
}

# found FOLDER: the summaries of this file's rules. The whole report is left in report.json.
found() {
    oddrank report --json "$1" >report.json || true
    holds 'has("findings")' report.json || return
    jq -r '.findings[] | select(.rule | test("leak|overlap|buffer-changed|exhausted")) | .summary' report.json
}

@test "legal programs run as they do bare, and are accused of nothing" {
    launch 2 "$BATS_FILE_TMPDIR/handles" legal >bare
    record out 2 env ODDRANK_VALUES=1 "$BATS_FILE_TMPDIR/handles" legal >recorded
    (($(wc -l <bare) >= 19))
    diff bare recorded
    found out >summaries
    equal "$(cat summaries)" ''
    totals out calls >totals.txt
    lacks 'MPI_(Type|Group|Op|Info)_' totals.txt
}

@test "more requests than the table holds are all seen to complete" {
    record out 2 "$BATS_FILE_TMPDIR/handles" many
    found out >summaries
    equal "$(cat summaries)" ''
}

@test "overlapping receives and leaked requests are named by their lines" {
    record out 2 "$BATS_FILE_TMPDIR/handles" misuses
    lines_are "$(found out)" \
        "On ranks 0-1, the buffer of MPI_Irecv in overlap ($(at row)) overlaps that of MPI_Irecv in overlap ($(at column)), which was still pending." \
        "On ranks 0-1, the buffer of MPI_Recv in overlap ($(at blocking)) overlaps that of MPI_Recv_init in overlap ($(at started)), which was still pending." \
        "Rank 1 never completed or freed 20,000 requests of MPI_Isend in leak_requests ($(at dropped)), which overwrote its request variable before a wait." \
        "Ranks 0-1 each never completed or freed 1 request of MPI_Irecv in leak_requests ($(at first)), whose request variable MPI_Isend at $(at second) overwrote before a wait."
}

@test "handles that pile up are counted by the line that made them" {
    record out 2 "$BATS_FILE_TMPDIR/handles" piles
    lines_are "$(found out | sort)" \
        "Ranks 0-1 each never freed 60 communicators from MPI_Comm_dup in leak_handles ($(at communicator))." \
        "Ranks 0-1 each never freed 60 datatypes from MPI_Type_vector in leak_handles ($(at datatype))." \
        "Ranks 0-1 each never freed 60 persistent requests from MPI_Send_init in leak_handles ($(at persistent))."
}

@test "so are Fortran's datatypes" {
    need_fortran 'use mpi'
    compile leaks.f90
    record out 1 "$BATS_FILE_TMPDIR/leaks"
    [[ $(found out) == 'Rank 0 never freed 60 datatypes from MPI_Type_contiguous in '*'(leaks.f90:9).' ]]
}

@test "when MPI runs out of communicators, the line that leaks them is the cause" {
    [[ $MPI_FAMILY != openmpi ]] || skip "Open MPI takes many seconds to make its 65,000"
    run ! record out 2 "$BATS_FILE_TMPDIR/handles" exhaust
    [[ $(found out) == "MPI had no room for more: "*"communicators with MPI_Comm_dup in exhaust ($(at exhausting)), and never freed them." ]]
    holds '.findings[0].rule == "handles-exhausted" and .suspects == []' report.json
}

@test "idle persistent requests make room for those that are waited for" {
    run ! record out 2 env ODDRANK_TIMEOUT=1 "$BATS_FILE_TMPDIR/handles" deadlock
    found out >summaries
    equal "$(cat summaries)" ''
    holds '.findings[0] | .rule == "deadlock" and .certainty == "proven"' report.json
    lacks 'no room' report.json
}

@test "a send buffer that changes before its wait is found, and a diff names the sender" {
    record good 2 env ODDRANK_VALUES=1 "$BATS_FILE_TMPDIR/handles" change
    record bad 2 env ODDRANK_VALUES=1 "$BATS_FILE_TMPDIR/handles" change it
    equal "$(found good)" ''
    equal "$(found bad)" "Rank 1 changed the send buffer of MPI_Isend in change ($(at changed)) before a wait or test had completed it."
    [[ -z ${I_MPI_ROOT:-} ]] || skip 'Intel MPI has packed the buffer by then, so the right data arrive'
    run -1 oddrank diff --json good bad
    echo "$output" >out
    holds ".suspects | length == 1 and .[0].rank == 1 and
        (.[0].reason | contains(\"$(at changed)\") and contains(\"overwrote the buffer\"))"
}

@test "receives overlap just when MPI_Unpack writes to the same bytes" {
    compile random_overlaps.c -O0 -w
    run -0 --separate-stderr record out 1 "$BATS_FILE_TMPDIR/random_overlaps"
    within "$output" 100 300
    found out
    holds "[.findings[] | select(.rule == \"receives-overlap\") | .values.count] == [$output]" report.json
}
