#!/usr/bin/env bats
# The course of a run in a report's text and JSON. fabricate_course.c tells what the job does.
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export LC_ALL=C
}

# course RANKS SECONDS [MARK]
course() {
    rm -rf job
    "$BUILD_DIR/tests/report/fabricate_course" job "$@"
}

# tell ARGUMENT...: whether the job has findings is not the matter here.
tell() {
    oddrank report "$@" >out || (($? == 1))
}

@test "the text has the step rate and the memory, in bars that the terminal can show" {
    course 8 80
    tell job
    section Course <<'END'
Course of the run: 80 s, 640 steps counted by MPI_Allreduce at heat.c:10
  Steps   ################::::::::::::::::  up to 12 a second
  Memory  :-------=======++++++*******####  100 MB to 295 MB on rank 2
END
    LC_ALL=C.UTF-8 tell job
    grep -qF '  Steps   ████████████████▃▃▃▃▃▃▃▃▃▃▃▃▃▃▃▃  up to 12 a second' out
}

@test "a short run has no course in the text" {
    course 8 1.9
    tell --full job
    run -1 grep -E 'Course|Recurring' out
    tell --json job
    holds '.timeline.edges_ns[-1] == 1.9e9'
}

@test "a rank that is asked for has each measure that is not 0, and its paces" {
    course 8 80
    tell --ranks 6,7 job
    section Course <<'END'
Course of the run: 80 s, 640 steps counted by MPI_Allreduce at heat.c:10
  Steps      ################::::::::::::::::  up to 12 a second
  Rank 6
  MPI calls  ################::::::::::::::::  up to 60 a second
  Computing  ****************::::::::::::::::  up to 90% of the time
  In MPI     ................++++++++++++++++  up to 70% of the time
  Blocked    ________._______________________  up to 4% of the time
  Written    ________#_______________________  up to 3.2 MB a second
  Memory     ################################  100 MB
  Rank 7
  MPI calls  ################::::::::          up to 60 a second
  Computing  ****************::::::::          up to 90% of the time
  In MPI     ................++++++++          up to 70% of the time
  Memory     ########################          100 MB
END
    section 'Recurring calls of rank 7' <<'END'
Recurring calls of rank 7
  Last taken at  Longest pause  Call
           60 s            2 s  MPI_Allreduce at heat.c:10
           40 s           10 s  MPI_Barrier at heat.c:27
END
}

@test "a run of days with a hostile mark stays printable and within the page" {
    course 8 432000 "$(printf 'turn\033[2J%.0s' {1..9})"
    tell job
    says_in out 'Course of the run: 120.0 h, 640 steps counted by mark turn\x1b[2J' \
        'up to 8 an hour'
    run -1 grep -E $'\033|.{101}' <(sed -n '/^Course/,/^$/p' out)
}

@test "JSON has the edges, the steps, and each rank's series, paths and paces" {
    course 8 80
    tell --json --ranks 2,5,7 job
    jq '.timeline' out >timeline
    holds '.edges_ns == [range(41) * 2e9] and [.ranks[].rank] == [2, 5, 7]' timeline
    holds '.step | .total == 640 and .stack[-1].function == "MPI_Allreduce" and
        .counts[19:21] == [24, 8]' timeline
    holds '[.ranks[].mpi_permille | split(" ") | map(fromjson) | [.[0, 20, 39]]] ==
        [[100, 700, 700], [100, 33, 33], [100, 700, null]]' timeline
    holds '.ranks[0].resident_bytes | endswith(" 290000000 295000000")' timeline
    # shellcheck disable=SC2016
    local paths='. as $all | def paths(series): series | split(" ")[20] | split(",") |
        map(split(":") | map(tonumber) | [$all.stacks[.[0]][-1].function, .[1]]);'
    holds "$paths"'paths(.ranks[1].sampled) == [["rebuild_table", 667], ["relax", 200], ["relax", 100]]
        and paths(.ranks[0].growing) == [["remember", 5e6]]
        and paths(.waiting) == [["MPI_Allreduce", 478]]' timeline
    holds '.ranks[2].paces | map([.last_ns, .longest_pause_ns]) | sort == [[40e9, 10e9], [60e9, 2e9]]' timeline
    oddrank merge -o merged job
    tell --json --ranks 2,5,7 merged
    jq '.timeline' out | cmp - timeline
}

@test "in a large job only a suspect has more than the heaviest path of each window" {
    course 65 80
    tell --json job
    holds '.timeline.ranks | length == 65 and (.[0] | (.sampled | test("^\\d+:600 ")) and .paces == null)'
    holds '.timeline.ranks[5] | (.sampled | test("^\\d+:600,\\d+:300 ")) and (.paces | length) == 2'
}

@test "a large job's timelines take far less memory than their windows would" {
    # Of a report, in KiB.
    peak() {
        /usr/bin/python3 -c 'import os, subprocess, sys
os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
print(os.wait4(subprocess.Popen(sys.argv[1:], stdout=open("out", "w")).pid, 0)[2].ru_maxrss)' \
            oddrank report --full --ranks 5,2998 job
    }
    course 3000 1.9
    short=$(peak)
    course 3000 80
    long=$(peak)
    grep -q 'Blocked    ________._' out
    windows=$(oddrank report --json --ranks 5 job | jq '.timeline.edges_ns | length')
    ((long - short < 3000 * windows * 376 / 1024 / 3))
}

@test "a window without a sample does not lose its wait for a core" {
    "$BUILD_DIR/tests/report/fabricate_course" --sparse job 1 80
    tracerSum -T dot --from 0 --to 40 job half
    # 4 s in MPI, 18 s of samples, and 18 s without a core.
    grep -E '> "main" \[label=(40000|39999)[0-9]{6}\]' half.dot
}
