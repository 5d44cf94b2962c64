#!/usr/bin/env bats
load helpers

@test "a hang names the odd rank, its stack and the chain of waits" {
    fabricate hang
    report 1 hang
    head -1 out | grep -x 'HUNG: .* Rank 5 (n0, pid 1005) is the odd rank\.'
    grep -A2 -m1 '^      find_cell' out >stack
    diff -u - stack <<'EOF'
      find_cell  mesh.c:212
      advance    heat.c:77
      main       heat.c:130
EOF
    grep -x '  Ranks 4,6  *wait for rank 5 in MPI_Waitall.* at halo.c:48' out
    grep -x '  Ranks 0-3,7  wait for ranks 4-6 in MPI_Allreduce.* at heat.c:81' out
}

@test "a hang shows the merged stacks, and the suspect's threads and last calls" {
    fabricate hang
    report 1 hang
    section 'Ranks by stack' <<'EOF'
Ranks by stack
  main              heat.c:130  ranks 0-7
  |- advance        heat.c:77   rank 5
  |  find_cell      mesh.c:212  running
  |- relax          heat.c:81   ranks 0-3,7
  |  MPI_Allreduce              in MPI
  `- advance        heat.c:75   ranks 4,6
     exchange       halo.c:48
     MPI_Waitall                in MPI
EOF
    section Threads <<'EOF'
Threads of rank 5 (n0, pid 1005)
  Thread 1005 (app)             running in find_cell (mesh.c:212)
  Thread 1006 (app) and 2 more  blocked in read, from log_writer (log.c:9)
EOF
    section 'Last calls' <<'EOF'
Last calls of rank 5
  0.000000 s  MPI_Allreduce  heat.c:81  1 us  #1, 8 B
EOF
}

@test "--ranks shows one rank's calls and requests, under the verdict of the whole job" {
    fabricate hang
    report 1 --ranks 4 hang
    head -1 out | grep 'Rank 5 '
    section 'Last calls' <<'EOF'
Last calls of rank 4
  0.000000 s  MPI_Allreduce  heat.c:81          1 us  #1, 8 B
  0.000001 s  MPI_Irecv      halo.c:40          1 us  from 5, tag 7, 80 B
  0.000002 s  MPI_Waitall    halo.c:48  not returned
EOF
    section Pending <<'EOF'
Pending requests of rank 4
  0.000002 s  MPI_Irecv  halo.c:40  from 5, tag 7, 80 B
EOF
    grep -x '  main  *heat.c:130  rank 4' out
}

@test "a single record gets its rank's details, and a word on the others" {
    fabricate hang
    report 1 hang/rank-4.rec
    grep -F 'This is 1 record of 8' out
    grep -x 'Pending requests of rank 4' out
}

@test "a crash is a finding, and a running job is none" {
    fabricate crash
    report 1 crash
    head -1 out | grep '^CRASHED: .*Rank 5 '
    grep -x '  |  find_cell  *mesh.c:212  crashed' out
    fabricate running
    report 0 running
    head -1 out | grep '^RUNNING: '
    grep 'MPI_Allreduce  *outside MPI, after this call' out
}

@test "--timeout sets how long a job may stall" {
    fabricate hang
    report 1 --timeout 100 hang
    head -1 out | grep '^KILLED: '
}

@test "a cycle is spelt out, and a long one abridged" {
    fabricate cycle 3
    report 1 cycle
    grep -x '  Cycle of 3 ranks, each waiting for the next: 0 -> 1 -> 2 -> 0' out
    fabricate cycle 200
    report 1 cycle
    grep -F -e '-> 6 -> ... -> 199 -> 0' out
}

@test "a finished run shows its classes, its outliers on any metric, and the late rank" {
    fabricate uneven
    report 0 uneven
    section 'Ranks with' <<'EOF'
Ranks with the same call paths
  ranks 1-7  4 paths
  rank 0     5 paths  with MPI_File_write at io.c:12
EOF
    section 'Ranks that' <<'EOF'
Ranks that differ from others with the same paths (this may be normal)
  rank 3     calls    999, usually 1,000     MPI_Send at halo.c:44
  rank 5     samples  900, usually 500       relax
  ranks 4-6  time     100 ms, usually 4.1 s  MPI_Allreduce at heat.c:81
  ranks 4,6  time     4.1 s, usually 100 ms  MPI_Waitall at halo.c:48
EOF
    section 'MPI by' <<'EOF'
MPI by call site
  A rank spent 3.72 s of 10 s in MPI (37%); least 210 ms on rank 5, most 4.26 s on rank 0.
  The others seem to have waited for rank 5.
  Call            Site       Ranks  Calls  Bytes  Avg time  Max time  Imbalance  Late
  MPI_Allreduce   heat.c:81      8  8,000      -     2.6 s     4.1 s        96%  rank 5
  MPI_Waitall     halo.c:48      8  8,000      -     1.1 s     4.1 s        91%
  MPI_Send        halo.c:44      8  7,999      -     10 ms     10 ms         0%
  MPI_File_write  io.c:12        1      2      -     50 ms     50 ms          -
EOF
}

@test "the scatter of times, polls and samples in a healthy run singles nobody out" {
    fabricate healthy
    report 0 healthy
    lacks 'differ|Late|waited|same call paths' out
    report 0 --full healthy
    grep -x '  ranks 0-7  3 paths' out
}

@test "missing, damaged, full and old records are named, and the rest is analysed" {
    fabricate patchy
    rm patchy/rank-7.rec
    truncate -s 40 patchy/rank-2.rec
    report 1 patchy
    head -1 out | grep 'Rank 5 '
    grep 'rank-2.rec: truncated' out
    grep 'rank 7: no record' out
    grep -E 'Snapshots of ranks 0-1, [0-9.]+ h old' out
    grep -F 'Not fully recorded on rank 3: 1,200 calls, 3 messages.' out
    grep -x '  main  *heat.c:130  ranks 0-1,3-6' out
}

@test "frames without debug information show their module or offset, and the way out" {
    fabricate stripped
    report 1 stripped
    grep -x '      solve  *libbar.so' out
    grep -E '^  MPI_Send +libfoo.so\+0x[0-9a-f]+ ' out
    grep 'libfoo.so is stripped' out
}

@test "a thousand different deep stacks fit a screen, and --full shows them all" {
    fabricate scattered 1000
    report 1 scattered
    (($(wc -l <out) <= 50 && $(wc -L <out) <= 100))
    grep 'spin  *tree.c:9  *running' out
    grep 'more stacks.*(--full)' out
    report 1 --full scattered
    (($(grep -c 'MPI_Recv  *in MPI$' out) == 999))
    lacks 'more frames|--full' out
}

@test "the user's text puts no control character on the terminal" {
    fabricate hostile
    for option in --timeout=60 --full --ranks=5 --json; do
        report 1 "$option" hostile
        grep -F '[2J' out
        lacks $'[\001-\011\013-\037\177]|\302\233' out
    done
}

@test "colour is for terminals, unless NO_COLOR is set" {
    fabricate hang
    on_terminal() {
        env "$@" script -qc 'oddrank report hang' /dev/null </dev/null >out
        grep -q HUNG out
    }
    on_terminal TERM=xterm NO_COLOR=
    grep -q $'\033\\[1;31mHUNG' out
    on_terminal TERM=xterm NO_COLOR=1
    lacks $'\033' out
    on_terminal TERM=dumb NO_COLOR=
    lacks $'\033' out
}

@test "a bad request is an error that says why" {
    fabricate hang
    refused() {
        report 2 "${@:2}" 2>errors && [[ ! -s out ]] && grep -F -e "$1" errors
    }
    refused 'usage: oddrank report'
    refused nowhere nowhere
    refused 'no readable record of ranks 8-9' --ranks 8-9 hang
    refused 3-x --ranks 3-x hang
    refused '--timeout takes' --timeout 0 hang
    refused '--timeout takes' --timeout nan hang
    refused '-T needs --draw' -T svg hang
    refused 'no format "gif"' --draw p -T gif hang
    refused 'names no file' --draw pictures/ hang
}

@test "one record of a larger job blames neither a rank nor the network" {
    fabricate hang
    for rank in 0 5; do
        report 1 --json "hang/rank-$rank.rec"
        grep "Rank $rank ha.* One record does not show which rank is at fault" out
        grep -F '"suspects": []' out
    done
}
