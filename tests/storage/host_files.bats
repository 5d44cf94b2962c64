#!/usr/bin/env bats
# The ranks of a host share one file.
# shellcheck disable=SC2016 # Inner shells expand them.
load helpers

export ODDRANK_STORAGE=host-snapshots

setup_file() {
    compile together.c -I"$SOURCE_DIR/plugin"
    export TOGETHER=$BATS_FILE_TMPDIR/together
    cd "$BATS_FILE_TMPDIR" || return
    begin work-alone --timeout 2 -- "$MPIEXEC" -n 4 "$TOGETHER" work-alone
    SIGNAL=$(kill -l STOP) ODDRANK_SNAPSHOT_INTERVAL=0.5 begin_command stopped lose_writer
    RENAME_MS=800 begin_command slow record out 4 "$TOGETHER" finish
}

teardown_file() {
    cd "$BATS_FILE_TMPDIR/stopped" && kill_marked
}

# The shell keeps the launcher from noticing.
lose_writer() {
    record out 4 sh -c '"$0" lose-writer; sleep 60' "$TOGETHER"
}

# files_are KIND...: the files of all jobs in out/, hidden ones too, by the first word of each name.
files_are() {
    equal "$(find out -name '*.rec*' -printf '%f\n' | cut -d- -f1 | sort | xargs)" "$*"
}

sends_are() {
    equal "$(sends_on .)" "$1"
}

no_memory_is_left() {
    awk 'NR == FNR { ours[$1]; next } $4 > 100e6 && $5 in ours { exit 1 }' <(cat pid-?) /proc/sysvipc/shm
}

@test "a healthy job leaves one file, which every tool reads" {
    run -0 supervised -- "$MPIEXEC" -n 4 "$TOGETHER" fork
    says FINISHED 'All 4 ranks'
    files_are host
    sends_are 100
    no_memory_is_left
    oddrank merge -o merged out
    launch 2 oddrank-reduce -o reduced out
    cmp merged reduced
    oddrank diff merged out
    tracerSum -T dot out graph
    says_in graph.dot send_some
    run -0 oddrank report out/*/host-*.rec
    says 'All 4 ranks'
    run ! oddrank export --format folded -o out/*/host-*.rec merged
}

@test "the ending of a rank that crashes or aborts is in the file" {
    run ! record out 4 "$TOGETHER" crash
    reported 'Rank 2 ' SIGSEGV
    rm -r out
    run ! record out 4 "$TOGETHER" crash-writing
    reported 'Rank 2 ' SIGSEGV
    rm -r out
    run -7 record out 4 "$TOGETHER" abort
    reported 'Rank 2 called MPI_Abort with code 7'
    sends_are 100
}

@test "the status of a rank that skips its exit handlers, or the C library, is in the file" {
    export OMPI_MCA_odls_base_sigkill_timeout=0
    QUICKLY=1 run ! record out 4 "$TOGETHER" leave
    reported 'Rank 2 exited with status 5'
    rm -r out
    # The shell keeps the launcher from noticing, so the others write the file again.
    TEST_MARK=$PWD launch 4 sh -c 'oddrank run -o out "$0" leave; touch left; sleep 60' "$TOGETHER" &>log &
    eventually test -e left
    eventually says_in log 'Rank 2 exited with status 5' 'Its stack was not taken. Its last MPI call was: MPI_'
    kill -ABRT "$(<pid-0)"
    eventually reported SIGABRT 'Rank 2 exited with status 5'
    sends_are 100
    kill_marked
    rm -r out
    run -0 launch 4 sh -c 'oddrank run -o out "$0" leave-together || true' "$TOGETHER"
    reported FINISHED 'ranks 0-3 exited with a status other than 0'
}

@test "ranks that each have an oddrank run of their own share a file too" {
    run -0 launch 4 oddrank run -o out "$TOGETHER" finish
    equal "$(grep -c '^oddrank: [A-Z]*:' <<<"$output")" 1
    says FINISHED 'All 4 ranks'
    files_are host
}

@test "a rank that is killed while it writes loses nothing, and killing all leaves nothing behind" {
    TEST_MARK=$PWD SIGNAL=$(kill -l KILL) ODDRANK_SNAPSHOT_INTERVAL=600 lose_writer &>log &
    eventually sends_are 1100
    eventually files_are host
    run ! no_memory_is_left
    kill_marked
    eventually no_memory_is_left
}

@test "a rank that is stopped while it writes does not silence its host, nor bring its old copy back" {
    cd "$BATS_FILE_TMPDIR/stopped"
    eventually sends_are 1100
    eventually files_are host
    # shellcheck disable=SC2046 # One for each rank.
    kill -CONT $(cat pid-?)
    eventually test -d came-too-late
    kill_marked
}

@test "ranks do not overtake each other on a slow file system" {
    ended slow 0
    [[ ! -e came-too-late ]]
    files_are host
    reported FINISHED 'All 4 ranks'
}

@test "a timeout spares a job in which one rank works" {
    ended work-alone 0
    says FINISHED
}

@test "two jobs on one host are kept apart, and a rank that cannot join writes its own file" {
    record out 2 "$TOGETHER" finish &
    record out 4 sh -c '[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" != 1 ] || ulimit -v 64000000; exec "$0" finish' "$TOGETHER"
    wait $!
    files_are host host rank
    local job
    for job in out/*; do oddrank report "$job"; done >reports
    says_in reports 'Both ranks finished' 'All 4 ranks finished'
}

@test "a program that loads a zstd of its own gets that one" {
    mkdir own
    "$MPICC" -shared -fPIC -Wl,-soname,libzstd.so.1 -o own/libzstd.so.1 -x c - <<<'int ZSTD_newer;'
    "$MPICC" -shared -fPIC -Wl,-rpath,"$PWD/own" -o plugin.so -x c - -x none own/libzstd.so.1 \
        <<<'extern int ZSTD_newer; int *used = &ZSTD_newer;'
    record out 2 "$TOGETHER" plugin
    files_are host
    reported 'Both ranks finished'
}

@test "a rank that overruns an array does not spoil the records of the others" {
    run ! record out 4 "$TOGETHER" overrun-roster
    reported 'Rank 2 crashed with SIGSEGV'
    sends_are 100
    rm -r out
    run record out 4 "$TOGETHER" overrun-record
    reported 'the record of rank 2 was overwritten'
    sends_are 70
}

# marks RANK SIZE [BYTES]: a rank that is recorded and ends at once, in a launch that always has one name.
# It fails if it cannot then have that much System V memory.
marks() {
    PMI_RANK=$1 PMI_SIZE=$2 LD_PRELOAD=$RECORDER ODDRANK_DIR=out "$TOGETHER" mark "${@:3}"
}

@test "host files begin at 64 ranks, where records would be snapshots" {
    ODDRANK_STORAGE=snapshots marks 5 63
    files_are rank
    ODDRANK_STORAGE=snapshots marks 5 64
    files_are host rank
    ODDRANK_STORAGE=rank-snapshots marks 5 65
    files_are host rank rank
}

@test "a large job on a local disk keeps its mapped records" {
    need_mounts
    mkdir out
    export -f marks
    run -0 unshare -rm bash -c 'mount -t tmpfs none out && ODDRANK_STORAGE=auto marks 5 64 &&
        od -An -tu4 -j20 -N4 out/*/rank-5.rec'
    ((output % 2 == 0))
}

@test "scarce System V memory is left to the program" {
    local limit='echo $((300000000 / $(getconf PAGESIZE))) >/proc/sys/kernel/shmall'
    unshare -ri sh -c "$limit" || skip "cannot limit a private IPC namespace here"
    export -f marks
    MPI_LOCALNRANKS=8 unshare -ri bash -c "$limit && marks 0 8 100000000"
    files_are rank
    # A seat of 32 MB for each of Slurm's tasks on the fullest node is over that share, or within it.
    export SLURM_STEP_NUM_TASKS=8
    SLURM_STEP_TASKS_PER_NODE='1(x6),2' unshare -ri bash -c "$limit && marks 1 8"
    files_are rank rank
    SLURM_STEP_TASKS_PER_NODE='1(x8)' unshare -ri bash -c "$limit && marks 2 8"
    files_are host rank rank
}

@test "a program that locks all its memory does not get that of the whole host" {
    ulimit -l unlimited || ((EUID == 0)) || skip "cannot lock memory here"
    LOCK=1 MPI_LOCALNRANKS=8 marks 0 8
    files_are rank
}

@test "a later job of the same name gets a folder of its own" {
    local rank
    for rank in 0 1 1 0; do marks $rank 2; done
    equal "$(find out -name '*.rec' | sed -E 's/.*job-[0-9a-f]+|-[0-9a-f]+.rec//g' | LC_ALL=C sort | xargs)" \
        '.2/host-0 .2/host-1 /host-0 /host-1'
}

@test "a Python rank moves into its host's file at MPI_Init" {
    need_mpi4py
    record out 2 /usr/bin/python3 -c 'from mpi4py import MPI; MPI.COMM_WORLD.Barrier()'
    files_are host
    reported 'Both ranks finished'
}

@test "a file that cannot grow still tells how its ranks ended" {
    need_mounts
    mkdir disk
    unshare -rm bash -c 'mount -t tmpfs -o size=64k none disk &&
        timeout 60 "$MPIEXEC" -n 4 env LD_PRELOAD="$RECORDER" ODDRANK_DIR=disk/out "$TOGETHER" fill &&
        cp -r disk/out out' </dev/null 2>stderr
    says_in stderr 'No space left on device; its last snapshot stays'
    reported FINISHED 'All 4 ranks'
    files_are host
}

@test "the kept sample is read whole, and damage to it gets a clear error" {
    cp -r "$BATS_TEST_DIRNAME/samples" out
    reported 'Rank 2 called MPI_Abort with code 7'
    sends_are 100
    local file size
    file=$(echo out/*/host-*.rec)
    size=$(stat -c %s "$file")
    truncate -s $((size - 1)) "$file"
    reported "$(basename "$file"): truncated after $((size - 1)) of $size bytes"
    printf '\xff\xff\xff\x7f' | dd of="$file" bs=1 seek=24 conv=notrunc
    run -2 oddrank report out
    says "$(basename "$file"): damaged: 2147483647 entries"
    printf '\x09' | dd of="$file" bs=1 seek=12 conv=notrunc
    run -2 oddrank report out
    says 'written by format 9'
}
