#!/usr/bin/env bats
# Verdicts for ranks that talk through plain sockets.
load ../common
load helpers

export OMPI_MCA_odls_base_sigkill_timeout=0

# judge FAULT RANK: runs three ranks, and leaves their report in `out` and `text`.
judge() {
    ODDRANK_TIMEOUT=1 record job 3 "$PYTHON" "$PROGRAMS/mesh.py" "$@" || true
    oddrank report --json job >out || true
    oddrank report job >text || true
}

@test "a healthy job has no finding, and its report no table of calls" {
    judge none 1
    holds '.outcome == "finished" and .findings == [] and .suspects == []'
    lacks 'MPI_|(in|outside) MPI|MPI (by|calls)|same call paths' text
    oddrank report --ranks 0 job >text
    says_in text 'Time by thread'
    lacks 'Computing +MPI' text
}

@test "a rank in an endless loop is told from those that wait" {
    judge loop 1
    holds '.outcome == "hung" and [.suspects[].rank] == [1]'
    holds '.findings[0] | .rule == "stack-differs" and .certainty == "inferred"'
    holds '[.waits[] | [.ranks, .for]] == [["0,2", "1"]]'
    says_in text "Rank 1 is running in strike ($(marked mesh.py loop)); the other 2 wait in" \
        "gather ($(marked mesh.py gather))"
}

@test "ranks in one function are told apart by its callers" {
    judge gather 2
    holds '.outcome == "hung" and [.suspects[].rank] == [2]'
    says_in text "called from strike ($(marked mesh.py twice))"
}

@test "those that lose their connection to a rank that raised are not blamed" {
    judge raise 2
    holds '.outcome == "aborted" and [.suspects[].rank] == [2]'
    says_in text 'negative density'
}

@test "a rank that exits with status 0 is found at that line, also if it is killed on its way out" {
    for fault in exit linger; do
        rm -rf job port-*
        judge $fault 2
        holds '[.suspects[].rank] == [2]'
        says_in text "Rank 2 exited with status 0 in strike ($(marked mesh.py exit))"
    done
}

@test "a rank with one step more fails after the others have finished" {
    judge extra 1
    holds '.outcome == "aborted" and [.suspects[].rank] == [1] and .findings[0].rule == "peer-lost"'
    says_in text 'Rank 1 lost a connection' 'the other 2 had finished'
}
