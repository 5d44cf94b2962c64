#!/usr/bin/env bats
# Messages that are never received, have the wrong type, race, or get through only by being buffered.
load helpers

setup_file() {
    let_ranks_doze
    compile messages.c -O0
}

# perform PART...: runs those parts of the program, and leaves the report's findings in `found`.
perform() {
    supervised --timeout 1 -- "$MPIEXEC" -n 4 "$BATS_FILE_TMPDIR/messages" "$@" &>said || true
    { oddrank report --json out || (($? == 1)); } >report.json
    jq -r '.findings[] | "\(.rule) \(.certainty): \(.summary)"' report.json >found
}

# at NAME: "(messages.c:12)", for the line that is marked so.
at() {
    echo "(messages.c:$(grep -n "@$1 " "$BATS_TEST_DIRNAME/programs/messages.c" | cut -d: -f1))"
}

@test "legal uses of types, receives and buffers give no finding" {
    perform legal_types legal_collectives legal_receives legal_exchanges
    holds '.outcome == "finished" and .findings == []' report.json
    lacks "could not be followed" said
}

@test "a message that may have been received out of sight is not called unreceived" {
    perform legal_unseen
    holds '.outcome == "finished" and all(.findings[]; .rule != "message-unreceived")' report.json
}

@test "a job that finishes is told its unreceived messages" {
    perform leak
    # MPICH 5 aborts for them in MPI_Finalize.
    grep -q 'being freed has . unmatched message' said ||
        holds '.outcome == "finished" and .suspects == [] and (.findings | length) == 2' report.json
    says_in found \
        "unreceived proven: Rank 0 never received 2 messages with tag 42 that rank 3 sent it, the last by MPI_Send in leak $(at leak)." \
        "Rank 1 never received 1 message with tag 123 that rank 2 sent it by MPI_Send in leak $(at step)."
}

@test "a job that finishes is told its wrong types and its need for buffers" {
    perform types buffering
    holds '.outcome == "finished" and .suspects == [] and (.findings | length) == 7' report.json
    says_in found \
        "proven: Rank 0 sent MPI_FLOAT by MPI_Send in types $(at floats), which rank 1 received as MPI_DOUBLE by MPI_Recv in types $(at double)." \
        "Rank 2 sent MPI_DOUBLE as element 3 by MPI_Send in types $(at record), which rank 3 received as MPI_LONG" \
        "Rank 0 passed MPI_INT to MPI_Bcast in types $(at bcast), but rank 2 expected MPI_FLOAT" \
        "told MPI_Allgather in types $(at allgather) to send MPI_LONG, but to receive MPI_DOUBLE" \
        "MPI_Send in buffering $(at ring) needs MPI_Recv in buffering $(at ring-receive)" \
        "rank 1 reaches only after its own MPI_Barrier in buffering $(at barrier)." \
        "MPI_Wait in buffering $(at wait) needs MPI_Recv"
}

@test "a truncation is explained by the two lines and their sizes" {
    perform truncation
    says_in found "Rank 0 sent 80 bytes (10 MPI_DOUBLE) with tag 5 by MPI_Send in truncation $(at long)" \
        "MPI_Recv in truncation $(at short), which has room for 40 bytes (10 MPI_FLOAT)."
}

@test "the member of a v-collective whose count is wrong is named" {
    perform gatherv
    holds '.suspects[0].rank == 3' report.json
    says_in found "Rank 3 sent 12 bytes in MPI_Gatherv in gatherv $(at gatherv), but rank 0 expected 8 bytes"
}

@test "a race between senders is named" {
    perform race
    holds '.outcome == "hung" and .suspects[0].rank == 0' report.json
    says_in found "from any source in MPI_Recv in race $(at any), which took a message of rank 2" \
        "so MPI_Recv in race $(at named) waits for ever" "rank 1 sent by MPI_Send in race $(at loser)"
}
