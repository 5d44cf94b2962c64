#!/usr/bin/env bats
# Where the record lives, how large it grows, and what happens when there is no room.
# shellcheck disable=SC2154 # bats sets stderr.
load ../common
load helpers

setup_file() {
    compile header.c -I"$SOURCE_DIR"
    compile ring.c
    compile lingering.c
    compile many_paths.c
    export OMPI_MCA_odls_base_sigkill_timeout=0
}

# linger RANKS SCENARIO: returns once the last rank has made its sends.
linger() {
    record out "$1" "$BATS_FILE_TMPDIR/lingering" "$2" >job.log 2>&1 3>&- &
    job=$!
    eventually test -s pid.0 -a -s "pid.$(($1 - 1))"
}

kill_job() {
    [[ ${job-} ]] || return 0
    cat pid.* | xargs kill -9 || true
    wait "$job" || true
    job=
}

teardown() {
    kill_job
}

counted() {
    equal "$(total "$1" out calls)" "$2"
}

check_stalled_and_killed() {
    ODDRANK_STORAGE=$1 linger 2 stall
    eventually counted MPI_Send 2000
    eventually counted MPI_Barrier 1
    kill_job
    counted MPI_Send 2000
    equal "$(total MPI_Barrier out calls --ranks 0)" 1
    equal "$(header storage out/*/rank-1.rec) $(header finalized out/*/rank-1.rec)" "$1 no"
}

# Every send of many_paths is counted, and each call either has its caller or is reported as lost.
check_overflowed() {
    local lost whole
    equal "$output $(warnings "$stderr")" 'done 1'
    equal "$(total MPI_Send "$1" calls)" 16384
    lost=$(header lost "$1"/*/rank-0.rec)
    whole=$(arrows "$1" calls | awk '/^(branch|main) MPI_/ { sum += $3 } END { print sum }')
    ((lost > 0 && whole > 100))
    equal $((whole + lost)) $((16384 + 2))
    [[ $(tracerSum -T dot "$1" graph 2>&1) == *"rank 0: the call path of $lost calls"* ]]
}

@test "a mapped record is readable while the job hangs, and after kill -9" {
    check_stalled_and_killed mapped
}

@test "snapshots are readable while the job hangs, and after kill -9" {
    check_stalled_and_killed snapshots
}

@test "a mapped record loses nothing to a sudden kill -9" {
    ODDRANK_STORAGE=mapped linger 1 busy
    kill_job
    counted MPI_Send 1000
}

@test "a busy rank writes a snapshot each ODDRANK_SNAPSHOT_INTERVAL" {
    ODDRANK_STORAGE=snapshots ODDRANK_SNAPSHOT_INTERVAL=1 linger 1 busy
    eventually counted MPI_Send 1000
    local earlier
    earlier=$(total MPI_Barrier out calls)
    has_grown() { (($(total MPI_Barrier out calls) > earlier)); }
    eventually has_grown
}

@test "a young rank writes snapshots long before the interval" {
    ODDRANK_STORAGE=snapshots ODDRANK_SNAPSHOT_INTERVAL=86400 linger 1 busy
    has_barriers() { (($(total MPI_Barrier out calls) > 1000)); }
    eventually has_barriers
}

@test "a mapped record's time follows its heartbeat" {
    ODDRANK_STORAGE=mapped linger 1 busy
    is_recent() { (($(stat -c %Y out/*/rank-0.rec) > 1000000000)); }
    for _ in 1 2; do
        touch -d @1000000000 out/*/rank-0.rec
        eventually is_recent
    done
}

@test "MPI_Pcontrol(2) writes a snapshot at once" {
    ODDRANK_STORAGE=snapshots linger 1 flush
    kill_job
    counted MPI_Send 1000
}

@test "a record's size does not depend on the length of the run" {
    record short 1 "$BATS_FILE_TMPDIR/ring" 1000
    record long 1 "$BATS_FILE_TMPDIR/ring" 30000
    equal "$(total MPI_Send long calls)" 30000
    # A stall on a busy machine may add the stack at which the rank was seen, and the short run may
    # end before the first heartbeat, which adds the timeline.
    (($(header used long/*/rank-0.rec) <= $(header used short/*/rank-0.rec) + 16384 + 32000))
    (($(stat -c %s long/*/rank-0.rec) < 1000000))
}

@test "a reused folder gets a new job, and the old one is left alone" {
    record 'my out/nested' 2 "$BATS_FILE_TMPDIR/ring" 3
    cksum my*/nested/*/* >before
    record 'my out/nested' 2 "$BATS_FILE_TMPDIR/ring" 5
    has_lines "$(cksum my*/nested/*/*)" "$(head -1 before)" "$(tail -1 before)"
    equal "$(for job in my*/nested/*/; do total MPI_Send "$job" calls; done | sort -n)" $'6\n10'
    equal "$(total MPI_Send 'my out/nested' calls)" 10
}

@test "past ODDRANK_MAX_KB, calls are counted under a cut path" {
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage ODDRANK_MAX_KB=128 \
            run -0 --separate-stderr record $storage 1 "$BATS_FILE_TMPDIR/many_paths"
        check_overflowed $storage
        (($(stat -c %s $storage/*/rank-0.rec) <= 128 * 1024))
    done
}

@test "a limit on the size of files raises no signal" {
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage \
            run -0 --separate-stderr record $storage 1 "$BATS_FILE_TMPDIR/many_paths" 400000
        check_overflowed $storage
    done
}

# on_small_disk KB COMMAND...: records into a private file system, and copies that to out/.
on_small_disk() {
    # shellcheck disable=SC2016
    launch 1 unshare -rm sh -c 'mount -t tmpfs -o "size=$0k" none disk &&
        LD_PRELOAD=$RECORDER ODDRANK_DIR=disk "$@" && cp -r disk out' "$@"
}

need_small_disk() {
    mkdir disk
    unshare -rm mount -t tmpfs none disk || skip "cannot mount a private file system here"
}

@test "a disk that fills up under a mapped record raises no signal" {
    need_small_disk
    ODDRANK_STORAGE=mapped run -0 --separate-stderr on_small_disk 400 "$BATS_FILE_TMPDIR/many_paths"
    check_overflowed out
}

@test "a disk too full for the last snapshot keeps an earlier one, and says so" {
    need_small_disk
    ODDRANK_STORAGE=snapshots \
        run -0 --separate-stderr on_small_disk 400 "$BATS_FILE_TMPDIR/many_paths"
    equal "$output $(warnings "$stderr")" 'done 1'
    counted MPI_Init 1
}

@test "a disk that is full from the start gets one warning" {
    need_small_disk
    run -0 --separate-stderr on_small_disk 4 "$BATS_FILE_TMPDIR/ring"
    equal "$output $(warnings "$stderr")" 'sum 10 1'
}

@test "a folder that cannot be made gets one warning, which names it" {
    touch file
    run -0 --separate-stderr record file/out 1 "$BATS_FILE_TMPDIR/ring"
    equal "$output $(warnings "$stderr")" 'sum 10 1'
    [[ $stderr == *'file/out: Not a directory'* ]]
}

@test "a bad setting gets a warning, which names it, and its default" {
    local settings=(ODDRANK_STORAGE=tape ODDRANK_SNAPSHOT_INTERVAL=-1 ODDRANK_MAX_KB=12
        ODDRANK_TIMEOUT=1x)
    run -0 --separate-stderr record out 1 "${settings[@]}" "$BATS_FILE_TMPDIR/many_paths"
    equal "$output $(warnings "$stderr")" 'done 4'
    for setting in "${settings[@]}"; do
        [[ $stderr == *"${setting%=*}"* ]]
    done
    counted MPI_Send 16384
}
