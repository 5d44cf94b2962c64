#!/usr/bin/env bats
# The report and the CSV files, on fabricated jobs.
# shellcheck disable=SC2016 # The filters are for jq.
load ../report/helpers

make_job() {
    "$BUILD_DIR/tests/sharing/fabricate" "$1" job "${@:2}"
}

@test "the text names threads, data, places and the remedy" {
    make_job 3
    report 0 job
    section 'Sharing between' <<'END'
Sharing between threads
  About 400 ms of 1 s of CPU time (40%) went to cache lines that pass between threads; 75% of that
    is false sharing.
  75% of the sharing, 100% false, at offset 8, on rank 2:
    Threads 0-1 write different elements of a heap block allocated in main (a.c:7) in one cache line
      at a.c:3.
    Pad and align each thread's part: make it a struct with _Alignas(64) on its first member, and
      allocate with aligned_alloc(64, ...). Or work in local variables.
    100% of it: stored in fill (a.c:3), from main (a.c:9); then touched in the same place
  25% of the sharing, 0% false, on rank 2 (from few samples):
    Threads 0-1 write and read the same bytes of data on a thread's stack at a.c:3 and at a.c:5.
    Padding cannot help: pass the data on less often, or let the thread that writes it use it.
    100% of it: stored in fill (a.c:3), from main (a.c:9); then touched in use (a.c:5), from main
      (a.c:9)
  All sharing between the threads of rank 2:
  thread       0       1  2
  0            .  400 ms  .
  1       400 ms       .  .
  2            .       .  .
END
    section 'Messages between' <<'END'
Messages between ranks
  6 kB in 6 messages, without collectives. The most went from rank 2 to rank 0: 3 kB in 2.
  from \ to     0     1     2
  0             .  1 kB     .
  1             .     .  2 kB
  2          3 kB     .     .
END
}

# advised VARIANT TEXT...
advised() {
    rm -rf job
    make_job 2 "$1"
    report 0 job
    says_in out "${@:2}"
}

@test "an update is a write although only its load is seen, and a lock gets its own advice" {
    advised update 'Threads 0-1 write the same bytes of a heap block allocated in main (a.c:7) at a.c:3.' \
        'give each thread a copy, and combine the copies at the end'
    advised handover 'Threads 0-1 write and read the same bytes' 'pass the data on less often'
    advised lock 'at a.c:3. It holds a lock. Take that less often'
    lacks Padding out
}

@test "finding nothing in a brief run is not taken for proof" {
    advised brief 'None was seen in 60 ms of CPU time, but the threads ran too briefly to tell; raise --sample.'
    advised long 'None was seen in 1 s of CPU time.'
}

@test "the JSON has every matrix, with the threads in the order of their ids" {
    make_job 3
    report 0 --json job
    holds '.sharing | length == 1 and .[0].rank == 2 and .[0].false_fraction == 0.75'
    holds '.sharing[0] | [.threads[].name] == ["main", "a,\"b\u001b", ""] and .threads[2].tid == 0'
    holds '.sharing[0] | [.matrix, .true_matrix, .false_matrix, .read_after_write_matrix, .write_after_write_matrix]
        | map([.[0][1], .[1][0]] | map(. / 1e8)) == [[4, 4], [1, 1], [3, 3], [1, 0], [2, 1]]'
    holds '.sharing[0].objects | map([.kind, .share, .threads]) == [["heap", 0.75, "0-1"], ["stack", 0.25, "0-1"]]'
    holds '.traffic == [range(3) | {rank: ., to: [(. + 1) % 3], messages: [2], bytes: [1000 * (. + 1)]}]'
    report 0 --json --ranks 0 job
    holds 'has("sharing") == false and [.traffic[].rank] == [0, 2]'
}

@test "the CSV has labelled rows and columns, and a lost sender is counted by its receiver" {
    make_job 3
    rm job/rank-0.rec
    oddrank export --format matrix -o csv job
    diff - csv/ranks-bytes.csv <<'END'
bytes,to rank 0,to rank 1,to rank 2
from rank 0,0,1000,0
from rank 1,0,0,2000
from rank 2,3000,0,0
END
    diff - csv/rank-2-threads-false.csv <<'END'
ns,thread 0,thread 1,other threads
thread 0,0,300000000,0
thread 1,300000000,0,0
other threads,0,0,0
END
    grep -x 'from rank 2,2,0,0' csv/ranks-messages.csv
    run -2 oddrank export --format matrix -o csv/ranks-bytes.csv job
    [[ $output == *ranks-bytes.csv* ]]
}

@test "a large job fits the screen, and is exported as a list" {
    make_job 2500
    report 0 job
    (($(wc -l <out) <= 50 && $(wc -L <out) <= 100))
    grep 'The most went from rank 2499 to rank 0' out
    oddrank export --format matrix -o csv job
    [[ ! -e csv/ranks-bytes.csv && $(wc -l <csv/rank-pairs.csv) == 2501 ]]
    grep -x 2499,0,2,2500000 csv/rank-pairs.csv
}

@test "a diff gives the sharing of both runs" {
    make_job 3
    cp -r job good
    oddrank diff good job >out
    says_in out 'threads: 40.0% of the CPU time, 75% of it false; was 40.0%'
    oddrank diff --json good job >out
    holds '.sharing.bad == {judged_ns: 1e9, volume_ns: 4e8, false_fraction: 0.75, write_fraction: 0.75}'
}

@test "damaged entries do no harm" {
    make_job 3 damaged
    report 0 --full job
    report 0 --json job
    holds '(.sharing[0].matrix | length) == 3 and (.traffic | map(.to[]) | max) == 2'
    oddrank export --format matrix -o csv job
}
